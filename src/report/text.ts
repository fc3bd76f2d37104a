import { printable, truncate } from '../base/text.js';

const MAX_CELL = 2100;

export function cell(text: string): string {
  return printable(truncate(text, MAX_CELL));
}

export function number(amount: number): string {
  return amount.toLocaleString('en-US');
}
