import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openLog } from '../../src/audit/log.ts';
import { logFiles } from '../../src/audit/store/files.js';
import { verifyLog } from '../../src/audit/read/verify.js';
import { auditWorkspace, event } from '../support/audit.js';

test('an expected entry is stored when it is acknowledged, and keeps its order among the others', async () => {
  const { stored } = auditWorkspace();
  const log = await openLog('a');
  log.expectEntry();
  await nextTurn();
  await log.append(event({ action: '1' }));
  expect([stored('a').length, verifyLog(logFiles('a')).ok]).toEqual([1, true]);
  await log.close();

  for (const wait of [nextTurn, () => undefined]) {
    log.expectEntry();
    await wait();
    await Promise.all([log.appendAll(() => [event({ action: '2' })]), log.append(event({ action: '3' }))]);
    await log.close();
  }
  expect(stored('a').map(({ action }) => action)).toEqual(['1', '2', '3', '2', '3']);
  expect(verifyLog(logFiles('a'))).toMatchObject({ ok: true, entries: 5 });
});

test('an entry that never comes does not keep another writer out', async () => {
  const { stored } = auditWorkspace();
  const [waiting, other] = [await openLog('a'), await openLog('a')];
  waiting.expectEntry();
  await nextTurn();
  await other.append(event());
  await waiting.append(event());
  expect([stored('a').length, verifyLog(logFiles('a')).ok]).toEqual([2, true]);
});
