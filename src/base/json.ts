import { type ParseOptions, printParseErrorCode, visit } from 'jsonc-parser/lib/esm/main.js';
import { UsageError } from './errors.js';

export type JsonObject = Record<string, unknown>;

const QUOTES = 'Put keys and text in double quotes.';
const FIXES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: QUOTES,
  InvalidCommentToken: 'Remove the comment: JSON has none.',
  PropertyNameExpected: 'A key belongs here. Remove the comma before it, or add the key.',
  ValueExpected: 'A value belongs here. Remove the comma before it, or add the value.',
  CommaExpected: 'Add a comma before it.',
  ColonExpected: 'Add a colon after the key.',
  CloseBraceExpected: 'Add the closing }.',
  CloseBracketExpected: 'Add the closing ].',
  EndOfFileExpected: 'Remove what follows the end of the JSON.',
  UnexpectedEndOfString: 'Close the text with a double quote.',
  InvalidEscapeCharacter: 'Write each backslash twice.',
  InvalidUnicode: 'Write each backslash twice.',
};

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function firstFault(text: string, source: string, options: ParseOptions): UsageError | undefined {
  try {
    const onError = (code: number, _offset: number, _length: number, line: number, column: number): never => {
      const place = `line ${line + 1}, column ${column + 1}`;
      const fix = FIXES[printParseErrorCode(code)] ?? 'Correct the value there.';
      throw new UsageError(`${source} is not valid JSON: ${place}.`, fix);
    };
    visit(text, { onError }, options);
  } catch (error) {
    return error instanceof UsageError ? error : notJson(source);
  }
  return undefined;
}

function notJson(source: string): UsageError {
  return new UsageError(`${source} is not valid JSON.`, 'Check its brackets, commas and quotes.');
}

/** Throws unless the text is JSON as editors take it, with comments and trailing commas. */
export function requireJsonWithComments(text: string, source: string): void {
  const fault = firstFault(text, source, { allowTrailingComma: true });
  if (fault) throw fault;
}

/** Like `JSON.parse`, whose own errors quote the text and so may show a secret. This one gives line and column. */
export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    if (text.trim() === '') throw new UsageError(`${source} is empty.`, 'It must hold JSON.');
    throw firstFault(text, source, { disallowComments: true }) ?? notJson(source);
  }
}
