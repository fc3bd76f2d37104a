// `personal-schemas.jsonl` lists each response schema of B2C's API specifications that has a personal field, and
// `personal-operations.jsonl` each operation that answers with one. `onlyStaff` marks those that only say who did something.
// `customer-data-more.jsonl` has further made-up, model-labelled answers, written from the specifications and schemas.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sourceFinder } from '../../src/policy/customer-data.js';
import { jsonLines } from '../support/audit.js';
import { SAMPLES, hostOf, maskedByStage, withCustomerData } from '../support/masking.js';
import { PASSES, REFUSED, toRequest } from '../support/policies.js';

const data = (name) => jsonLines(readFileSync(new URL(`data/${name}.jsonl`, import.meta.url), 'utf8').trim());

function lineOf({ service, request }) {
  const [method, template] = request.split(' ');
  const path = template.replace('{organizationId}', 'f_ecom_abcd_001').replace(/\{.*?\}/g, 'abcd_001');
  return `${method} ${hostOf(service)}${path}`;
}

test.each([...SAMPLES, ...data('customer-data-more')])('$id', async (sample) => {
  const { service, method, path, status, contentType, body, personal, keep } = sample;
  const masked = await maskedByStage(`${method} ${hostOf(service)}${path}`, body, { contentType, status });
  expect(personal.filter((value) => masked.includes(value))).toEqual([]);
  expect(keep.filter((value) => !masked.includes(value))).toEqual([]);
  if (personal.length === 0) expect(masked).toBe(body);
  if (/logs\//i.test(path)) expect(Buffer.byteLength(masked)).toBe(Buffer.byteLength(body));
});

test('the catalogue knows every operation that answers with a personal field, and `block` refuses it', () => {
  const { policy, answers } = withCustomerData('block');
  const sourceOf = sourceFinder(policy);
  for (const operation of data('personal-operations')) {
    const line = lineOf(operation);
    expect(sourceOf(toRequest(line)), line).toBeDefined();
    expect(answers(line), line).toEqual(operation.onlyStaff ? PASSES : REFUSED);
  }
});

function exampleOf(field) {
  if (/mail|recipients|contact_?point/i.test(field)) return 'quennell@example.com';
  return /phone|fax/i.test(field) ? '5550142' : /ip$|host/i.test(field) ? '203.0.113.9' : 'Marisol Quennell';
}

test.each(data('personal-schemas'))('the personal fields of $service $schema', async (schema) => {
  const line = lineOf(schema);
  if (!withCustomerData('mask').answers(line).decided)
    return expect(schema.schema).toBe('AuthenticateResult');
  for (const field of schema.fields) {
    const path = [...schema.at.split('.').filter(Boolean), field];
    const document = path.reduceRight((inner, key) => ({ [key]: inner }), exampleOf(field));
    expect(await maskedByStage(line, JSON.stringify(document))).not.toContain(exampleOf(field));
  }
});
