import { expect, test } from 'vitest';
import { printable } from '../../src/base/text.js';

test("printable escapes exactly Unicode's controls, line separators and direction marks", () => {
  const all = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  expect(all.filter((char) => printable(char) !== char)).toEqual(
    all.filter((char) => /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(char)),
  );
  expect(printable('é\u001b[0m 👩‍💻')).toBe('é\\u001b[0m 👩‍💻');
});
