// The table of reversals against the operations of the API specifications.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { APIS } from '../../src/catalog/undo/b2c.js';
import { findReversal } from '../../src/catalog/undo/reversal.js';
import { jsonLines } from '../support/audit.js';

const SERVICES = { 'ocapi-data': 'OCAPI', scapi: 'SCAPI and SLAS', slas: 'SCAPI and SLAS' };
const operations = jsonLines(
  readFileSync(new URL('../conformance/data/b2c-operations.jsonl', import.meta.url), 'utf8'),
).filter(({ service }) => service in SERVICES);
const shapeOf = ({ template }) => template.replace(/\{[^}]*\}/g, '*');
const methodsAt = (operation) =>
  operations.filter((other) => shapeOf(other) === shapeOf(operation)).map(({ method }) => method);
const reversalOf = (operation) =>
  findReversal(APIS, { ...operation, service: SERVICES[operation.service] })?.reversal;
const writes = operations.filter(({ method }) => ['PUT', 'PATCH', 'DELETE'].includes(method));

test('every write with a matching read has a row, unless no method could make the thing again', () => {
  const missing = writes.filter((write) => methodsAt(write).includes('GET') && !reversalOf(write));
  const isServersOwn = (write) =>
    write.method === 'DELETE' && (!methodsAt(write).includes('PUT') || write.path.startsWith('/cdn/'));
  expect(
    missing.filter((write) => !isServersOwn(write)).map(({ method, template }) => `${method} ${template}`),
  ).toEqual([]);
});

test('a document is read and restored only by methods that its path has', () => {
  const documents = writes.filter((write) => reversalOf(write)?.form === 'document');
  const wrong = documents.filter(
    (write) => !['GET', ...reversalOf(write).methods].every((method) => methodsAt(write).includes(method)),
  );
  expect([documents.length > 150, [...new Set(wrong.map(shapeOf))]]).toEqual([true, []]);
});
