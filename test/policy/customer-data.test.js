import { expect, test } from 'vitest';
import { decide } from '../../src/policy/decide.js';
import { DW_JSON, workspace } from '../support/cli.js';
import { withCustomerData } from '../support/masking.js';
import {
  DATA,
  DAV,
  INSTANCE,
  PASSES,
  REFUSED,
  SCAPI,
  sandboxPolicy,
  toRequest,
} from '../support/policies.js';

const ORDERS = `${SCAPI}/checkout/orders/v1/organizations/f_ecom_abcd_001/orders`;
const MASKABLE = [
  `GET ${ORDERS}`,
  `GET ${DATA}/customer_lists/a/customers/7/`,
  `GET ${INSTANCE}/dw/Shop/v25_6/Orders/1`,
  `POST ${INSTANCE}/s/Shop/dw/shop/v25_6/order_search`,
  `GET ${DAV}/LOGS/jobs/a.log`,
  `GET ${DAV}/Cartridges/../impex/src/a.xml`,
  `GET ${DAV}/Securitylogs.zip`,
  `COPY ${DAV}/Impex/`,
  `MOVE ${DAV}/Temp`,
  'GET logs.mobify.com/',
  'GET account.demandware.com/dwsso/oauth2/userinfo',
];
const UNMASKABLE = [
  `POST ${INSTANCE}/s/-/dw/batch`,
  `GET ${INSTANCE}/s/-/dw/debugger/v2_0/threads/1/frames/0/variables`,
  `GET ${INSTANCE}/on/demandware.store/Sites-Shop-Site/default/Order-Details`,
  'POST jdbc.analytics.commercecloud.salesforce.com/abcd_001',
];
const OTHER_WORK = [
  `GET ${DATA}/products/order-form`,
  `GET ${DATA}/sites/a/customer_groups`,
  `GET ${DATA}/custom_object_definitions/News/attribute_definitions`,
  `POST ${DATA}/jobs/Import/executions`,
  `GET ${DAV}/Cartridges/v1/Logs/customers.js`,
  `PUT ${DAV}/Impex/src/instance/a.zip`,
  `PROPFIND ${DAV}/Logs`,
  `GET ${INSTANCE}/on/demandware.store/Sites-Shop-Site/default/Home-Show`,
  `POST ${SCAPI}/shopper/auth/v1/organizations/f_ecom_abcd_001/oauth2/token`,
];

test.each([
  ...MASKABLE.map((line) => [line, PASSES, REFUSED]),
  ...UNMASKABLE.map((line) => [line, REFUSED, REFUSED]),
  ...OTHER_WORK.map((line) => [line, PASSES, PASSES]),
])('%s', (line, ...expected) => {
  expect(['mask', 'block'].map((mode) => withCustomerData(mode).answers(line))).toEqual(expected);
});

test.each(['allow', 'confirm'])('a rule to %s opens nothing that is blocked', (action) => {
  const { customerData } = withCustomerData('block').policy.input;
  const rules = [{ path: '/**', action }];
  const { policy, answers } = sandboxPolicy({ customerData, level: 'READ_ONLY', confirm: true, rules });
  for (const line of [...MASKABLE, ...UNMASKABLE]) {
    expect(decide(policy, toRequest(line)).verdict, line).toBe('deny');
    expect(answers(line), line).toEqual(REFUSED);
  }
});

const GUARDRAILS = '.openshell/guardrails.yaml';
const check = (space, ...flags) =>
  space.b2c(['policy', 'check', 'GET', `https://${DATA}/customer_lists/a/customers/7`, ...flags]);

test('the flag chooses the mode within the limit, which is named and advises no flag', async () => {
  const free = workspace({ 'dw.json': DW_JSON });
  expect(await check(free, '--customer-data', 'Block')).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('--customer-data mask'),
  });
  expect(await check(free, '--customer-data', 'masc')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('mask'),
  });

  const limited = workspace({ 'dw.json': DW_JSON, [GUARDRAILS]: 'limits:\n  - customerData: block\n' });
  const denied = await check(limited);
  expect(denied).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('guardrails.yaml, line 2') });
  expect(denied.stdout).not.toContain('--customer-data');
  expect(await check(limited, '--customer-data', 'mask')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('guardrails.yaml, line 2'),
  });
});

test("a file's `keep` undoes neither another's `mask` nor its limit", async () => {
  const space = workspace({
    'dw.json': DW_JSON,
    [GUARDRAILS]: 'customerFields:\n  keep: [c_loyaltyId, city, email]\n',
    'company.yaml':
      'limits:\n  - customerData: mask\ncustomerFields:\n  mask: [loyalty-id]\n  keep: [City]\n',
  });
  const { stdout, stderr } = await space.b2c(['policy', 'show'], {
    env: { B2C_GUARDRAILS: `${space.project}/company.yaml` },
  });
  expect(stdout).toMatch(/Customer data: mask, by the limit in .*company\.yaml, line 2/);
  expect(stdout).toMatch(/Own fields +masked +loyalty-id\n +Own fields +kept +city, City\n/);
  expect(stderr).toMatch(/c_loyaltyId is not kept[^]*email is not kept/);
});

test('without the broker, OpenShell blocks in the place of masking, and setup remembers the choice', async () => {
  const space = workspace({ 'dw.json': DW_JSON });
  const setup = async (...flags) =>
    JSON.parse(
      (await space.b2c(['setup', 'openshell', '--name', 'a', '--dry-run', '--json', ...flags])).stdout,
    );
  const passes = async () => {
    const url = `https://${DATA}/users`;
    return (
      (await space.b2c(['policy', 'check', 'GET', url, '--policy', '.openshell/a/policy.yaml'])).exitCode ===
      0
    );
  };
  const warning = expect.stringMatching(/cannot mask.*blocked.*--broker/);
  expect((await setup('--customer-data', 'mask')).warnings).toContainEqual(warning);
  expect((await setup()).warnings).toContainEqual(warning);
  expect(await passes()).toBe(false);
  await setup('--customer-data', 'allow');
  expect(await passes()).toBe(true);
  expect((await setup('--customer-data', 'mask', '--broker')).warnings).not.toContainEqual(warning);
});
