import { expect, test } from 'vitest';
import { Tallies } from '../../src/openshell/logs/tallies.js';

test('each text is taken as often as it was added, also after the table has grown', () => {
  const tallies = new Tallies();
  const texts = Array.from({ length: 5000 }, (_, index) => `event ${index}`);
  for (const text of [...texts, 'event 7']) tallies.add(text);
  expect(texts.every((text) => tallies.take(text))).toBe(true);
  expect([...texts, 'other'].filter((text) => tallies.take(text))).toEqual(['event 7']);
});
