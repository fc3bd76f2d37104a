// The kinds of value that guardrails.yaml is made of. A message here continues the key's name: "limits[0].level is …".
import * as z from 'zod';

export const text = z.string().trim().min(1, 'is empty').max(500, 'is longer than 500 characters');

/** One of some words, in any letter case, and with - for _. */
export function oneOf<const Word extends string>(words: readonly [Word, ...Word[]]): z.ZodType<Word> {
  const plain = (word: string): string => word.trim().toLowerCase().replaceAll('-', '_');
  const spell = (value: unknown): unknown =>
    words.find((word) => typeof value === 'string' && plain(word) === plain(value)) ?? value;
  return z.preprocess(spell, z.enum(words));
}

/** A section that may be left out, or have all its entries commented out. */
export function list<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>> {
  return z.array(item).nullish();
}

const NAME = String.raw`(?:[\w.:@+*?-]|\{[\w.:@+*?-]+(?:,[\w.:@+*?-]+)+\})+`;

/** Names in which `*` is any text, `?` one character and `{a,b}` either. A `form` has two, with a slash between. */
export function patterns(form?: `${string}/${string}`): z.ZodArray<z.ZodString> {
  const shape = new RegExp(form ? `^${NAME}/${NAME}$` : `^${NAME}$`);
  const fault = `is not ${form ?? 'a plain name, without https:// or a path'}. Its wildcards are *, ? and {a,b}`;
  return z.array(text.regex(shape, fault));
}
