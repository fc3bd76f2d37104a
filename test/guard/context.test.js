import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { InputValidator, SandboxContext, SandboxError, SandboxPolicy } from '../../dist/index.js';
import { workspace } from '../support/cli.js';

const policy = () => new SandboxPolicy();
const echo = (params) => params;
const outcomeOf = (call) =>
  call.then(
    () => 'success',
    (error) => (error instanceof SandboxError ? error.outcome : error),
  );

describe('actions', () => {
  test('deny wins, globs are anchored, and an empty allow list admits nothing', () => {
    const context = new SandboxContext(policy().allowActions(['get_*', 'a.b']).denyActions(['get_secret*']));
    const names = ['get_x', 'get_a/.b', 'get_secret', 'get_secret_x', 'forget_x', 'Get_x', 'a.b', 'axb'];
    expect(names.filter((name) => context.isAllowed(name))).toEqual(['get_x', 'get_a/.b', 'a.b']);
    expect(new SandboxContext(policy()).isAllowed('anything')).toBe(true);
    expect(new SandboxContext(policy().allowActions([])).isAllowed('anything')).toBe(false);
  });

  test('a setting that would restrict nothing is refused', () => {
    expect(() => policy().denyActions('delete_*')).toThrow(/array of strings/);
    expect(() => policy().setMaxActions(NaN)).toThrow(/whole number/);
    expect(() => policy().setTimeoutMs(2 ** 31)).toThrow(/whole number/);
    expect(() => policy().setReadOnly('false')).toThrow(/true or false/);
    expect(() => new SandboxContext().register('a', echo, { paths: 'file' })).toThrow(/array of strings/);
  });

  test('one context reads and another writes, each with the policy as it was', async () => {
    const shared = policy().setReadOnly(true);
    const reader = new SandboxContext(shared);
    const writer = new SandboxContext(shared.setReadOnly(false));
    for (const context of [reader, writer])
      context.register('get', echo, { readOnly: true }).register('set', echo);
    expect(await outcomeOf(reader.execute('get'))).toBe('success');
    expect(await outcomeOf(reader.execute('set'))).toBe('denied');
    expect(await outcomeOf(writer.execute('set'))).toBe('success');
    expect([reader.isAllowed('set'), shared.isReadOnly]).toEqual([false, false]);
    expect([reader.auditLog.length, writer.auditLog.length]).toEqual([2, 1]);
  });
});

describe('limits', () => {
  test('the budget holds under concurrent calls, also past an asynchronous schema', async () => {
    const handler = vi.fn(() => sleep(5));
    const context = new SandboxContext(policy().setMaxActions(3));
    context.register('work', handler, { validator: z.object({}).refine(() => sleep(1, true)) });
    await Promise.allSettled(Array.from({ length: 20 }, () => context.execute('work')));
    context.setActor('another');
    expect(await outcomeOf(context.execute('work'))).toBe('denied');
    expect([handler.mock.calls.length, context.actionCount, context.auditLog.length]).toEqual([3, 3, 21]);
  });

  test('a call that fails spends the budget, and one that is denied does not', async () => {
    const context = new SandboxContext(policy().setMaxActions(1).denyActions(['no']));
    context.register('fail', () => Promise.reject(new Error('broken')));
    const outcomes = [];
    for (const action of ['no', 'fail', 'fail']) outcomes.push(await outcomeOf(context.execute(action)));
    expect(outcomes).toEqual(['denied', 'error', 'denied']);
  });

  test('a timeout rejects the call and aborts its signal', async () => {
    const context = new SandboxContext(policy().setTimeoutMs(20));
    let seen;
    context.register('wait', (_, { signal }) => sleep(5000, 'late', { signal: (seen = signal) }));
    context.register('block', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 40));
    expect(await outcomeOf(context.execute('wait'))).toBe('timeout');
    expect(seen.aborted).toBe(true);
    expect(await outcomeOf(context.execute('block'))).toBe('timeout');
    expect(context.auditLog.entries().map(({ outcome }) => outcome)).toEqual(['timeout', 'timeout']);
  });
});

describe('the pipeline', () => {
  test('every outcome leaves one entry', async () => {
    const cause = new Error('no such sphere');
    const context = new SandboxContext(policy().denyActions(['drop'])).setActor('agent-1');
    context.register('make', echo, { validator: new InputValidator().requireString('name') });
    context.register('fail', () => Promise.reject(cause)).register('big', () => 1n);

    expect(await context.executeJson('make', '{"name":"a"}')).toBe('{"name":"a"}');
    await expect(context.execute('fail')).rejects.toMatchObject({ outcome: 'error', action: 'fail', cause });
    for (const [action, json] of [
      ['drop'],
      ['make'],
      ['make', '{"name":'],
      ['make', '[]'],
      ['big'],
      ['what'],
    ])
      await expect(context.executeJson(action, json)).rejects.toBeInstanceOf(SandboxError);

    const { auditLog } = context;
    expect(
      auditLog
        .entries()
        .map(({ outcome }) => outcome)
        .join(' '),
    ).toBe('success error denied denied denied denied error error');
    expect(auditLog.successes()).toMatchObject([{ seq: 1, actor: 'agent-1', params_json: '{"name":"a"}' }]);
    expect([auditLog.denials().length, auditLog.entriesForAction('make').length]).toEqual([4, 4]);
    expect(JSON.parse(auditLog.toJson())).toEqual(auditLog.entries());
  });

  test('paths are checked as the schema gives them to the handler', async () => {
    const { project } = workspace();
    const context = new SandboxContext(policy().allowPaths([project]));
    const validator = z.object({ file: z.string().default('/etc/passwd'), more: z.any().optional() });
    context.register('read', echo, { paths: ['file', 'more'], validator });
    const file = join(project, 'a');
    expect(await context.execute('read', { file, more: [file], extra: 1 })).toEqual({ file, more: [file] });
    for (const params of [{}, { file, more: [file, '/etc'] }, { file, more: { path: file } }])
      expect(await outcomeOf(context.execute('read', params))).toBe('denied');
  });

  test('subscribers hear of denials until they leave', async () => {
    const context = new SandboxContext(policy().allowActions(['ok'])).register('ok', echo);
    const heard = [];
    const warned = vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    onTestFinished(() => warned.mockRestore());
    context.onDenied(() => Promise.reject(new Error('the pager is off')));
    const leave = context.onDenied(({ action }) => heard.push(action));
    await context.execute('ok');
    expect(await outcomeOf(context.execute('first'))).toBe('denied');
    leave();
    await outcomeOf(context.execute('second'));
    expect(heard).toEqual(['first']);
    expect(warned).toHaveBeenCalledWith(expect.stringContaining('the pager is off'));
  });
});

describe('the log', () => {
  test('holds no secret, and the handler still gets them', async () => {
    const params = {
      apiKey: 's3cr3t-1',
      nested: [{ 'client-secret': { now: 's3cr3t-2' } }, { name: 'Authorization', value: 's3cr3t-3' }],
      url: 'https://me:s3cr3t-4@example.com/?access_token=s3cr3t-5&page=2',
      header: 'Bearer s3cr3t-6',
      content: '{"password": "s3cr3t 7"}',
      command: 'deploy --client-secret s3cr3t-8',
      note: `sk-s3cr3t${'a'.repeat(20)}`,
      author: 'Basic training',
      max_tokens: 5,
    };
    const context = new SandboxContext().register('call', ({ apiKey }) => {
      throw new Error(`${apiKey} was refused`);
    });
    await expect(context.execute('call', params)).rejects.toThrow('s3cr3t-1 was refused');
    expect(context.auditLog.toJson()).not.toContain('s3cr3t');
    const logged = JSON.parse(context.auditLog.entries()[0].params_json);
    expect(logged).toMatchObject({
      author: 'Basic training',
      max_tokens: 5,
      url: expect.stringContaining('page=2'),
    });
  });

  test('takes parameters that are huge or circular', async () => {
    const circular = {};
    circular.self = circular;
    const context = new SandboxContext().register('call', () => 1);
    await context.execute('call', circular);
    await context.execute('call', { text: 'x'.repeat(1e7), list: Array(1e5).fill('item') });
    for (const { params_json } of context.auditLog.entries()) {
      expect(params_json.length).toBeLessThan(40_000);
      expect(JSON.parse(params_json)).toBeTypeOf('object');
    }
  });

  test('can be the lasting one, and no call runs while that cannot be written', async () => {
    const { root } = workspace();
    vi.stubEnv('XDG_STATE_HOME', root);
    onTestFinished(() => vi.unstubAllEnvs());
    const handler = vi.fn();
    const context = new SandboxContext(policy(), { log: 'tools' }).register('work', handler);
    await context.execute('work', { n: 1 });
    await context.close();
    const file = join(root, 'b2c-openshell/audit/tools.jsonl');
    const stored = JSON.parse(readFileSync(file, 'utf8'));
    expect(stored).toEqual({ ...context.auditLog.entries()[0], mac: expect.any(String) });

    rmSync(file);
    mkdirSync(file);
    await expect(context.execute('work')).rejects.toThrow(/could not be audited/);
    expect(await outcomeOf(context.execute('work'))).toBe('denied');
    expect(handler).toHaveBeenCalledTimes(2);
  });
});
