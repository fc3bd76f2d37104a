// Random writes against the stand-in, some at once and some failing. An undo must bring back every byte.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Instance } from '../support/instance/instance.js';
import { zipOf } from '../support/instance/zip.js';
import { SCAPI, api, dav, journalOf, post, transfer, useStateFolder } from './support.js';

const RUNS = { seed: Number(process.env.SEED ?? 14), numRuns: Number(process.env.RUNS ?? 60) };

const bulk = (folder, text) =>
  Object.fromEntries(
    Array.from({ length: 20 }, (_, index) => [`${folder}/f${index}`, `${text}${index % 3}`]),
  );
const newInstance = () =>
  new Instance({
    files: {
      ...bulk('Cartridges/v1/a', 'old'),
      'Cartridges/v1/b/a': Buffer.from([0, 255, 13, 10]),
      'Cartridges/v1/ü x/': '',
      'Cartridges/v2/a': '',
    },
    documents: {
      'products/p1': { name: { default: 'Shirt' }, online: true },
      'sites/s': { cartridges: 'a:b' },
    },
    environments: { 'shop/preview': { bundle: 7 } },
    activeVersion: 'v1',
  });

const version = fc.constantFrom('v1', 'v2', 'v3');
const names = fc.array(fc.constantFrom('a', 'b', 'ü x', 'a.zip'), { minLength: 1, maxLength: 3 });
const path = fc
  .tuple(version, names)
  .map(([top, rest]) => ['Cartridges', top, ...rest].map(encodeURIComponent).join('/'));
const content = fc.oneof(fc.constantFrom('', 'one', 'two'), fc.uint8Array({ maxLength: 8 }).map(Buffer.from));
const fields = fc.dictionary(
  fc.constantFrom('name', 'online', 'c_x'),
  fc.constantFrom(null, true, 'x', { de: 'Hemd' }),
);
const product = fc.constantFrom('products/p1', 'products/p2');

/** Each is the requests that a client sends one after the other. */
const job = fc.oneof(
  fc.tuple(path, content).map(([to, body]) => [dav('PUT', to, body)]),
  fc.tuple(fc.constantFrom('DELETE', 'MKCOL'), path).map(([method, to]) => [dav(method, to)]),
  fc.tuple(fc.constantFrom('MOVE', 'COPY'), path, path).map((each) => [transfer(...each)]),
  path.map((folder) => [post('ZIP', folder)]),
  fc
    .tuple(
      version,
      fc.array(fc.tuple(names, content), { maxLength: 3 }),
      fc.option(fc.constantFrom('old', 'new')),
      fc.nat(2),
    )
    .map(([top, files, many, number]) => {
      const entries = {
        ...(many && bulk(`${top}/a`, many)),
        ...Object.fromEntries(files.map(([rest, body]) => [[top, ...rest].join('/'), body])),
      };
      // An archive cannot hold a file and a folder of one name.
      for (const name of Object.keys(entries))
        if (Object.keys(entries).some((other) => other.startsWith(`${name}/`))) delete entries[name];
      const archive = `Cartridges/${['sync', top, 'code'][number]}.zip`;
      return [{ ...dav('PUT', archive), entries }, post('UNZIP', archive), dav('DELETE', archive)];
    }),
  fc.tuple(fc.constantFrom('PUT', 'PATCH', 'DELETE'), product, fields).map((each) => [api(...each)]),
  fc
    .tuple(fc.constantFrom('PUT', 'PATCH', 'DELETE'), fields)
    .map(([method, json]) => [api(method, 'products/p3', json, SCAPI)]),
  fc
    .tuple(fc.constantFrom('PUT', 'DELETE'), version)
    .map(([method, id]) => [api(method, `code_versions/${id}`)]),
  version.map((id) => [api('PATCH', `code_versions/${id}`, { active: true })]),
  fc.constantFrom(
    [api('POST', 'sites/s/cartridges', { name: 'c', position: 'first' })],
    [api('DELETE', 'sites/s/cartridges/a')],
  ),
  fc.nat(3).map((id) => [api('POST', 'shop/target/preview/deploy/', { bundle_id: id + 1 }, '/api/projects')]),
);

const FAULTS = {
  none: (serve) => serve(),
  refused: () => ({ status: 403 }),
  failedBefore: () => ({ status: 503 }),
  failedAfter: async (serve) => (await serve()) && { status: 500 },
  lostBefore: () => undefined,
  lostAfter: async (serve) => void (await serve()),
};
const fault = fc.oneof(
  { arbitrary: fc.constant('none'), weight: 4 },
  fc.constantFrom(...Object.keys(FAULTS)),
);
/** The jobs of one step run at once. */
const steps = fc.array(fc.array(fc.tuple(job, fault), { minLength: 1, maxLength: 3 }), {
  minLength: 1,
  maxLength: 6,
});

async function play(journal, instance, allSteps) {
  instance.intercept = (request, serve) => FAULTS[request.headers.fault ?? 'none'](serve);
  const { send, recorder } = journal.start();
  const runJob = async ([requests, name]) => {
    for (const [index, request] of requests.entries()) {
      const body = request.entries ? await zipOf(request.entries) : request.body;
      const isFaulty = index === Math.floor(requests.length / 2);
      await send({
        ...request,
        body,
        headers: { ...request.headers, fault: isFaulty ? name : 'none' },
      }).catch(() => {});
    }
  };
  for (const step of allSteps) await Promise.all(step.map(runJob));
  await recorder.close();
  return journal.changes();
}

/** An UNZIP of a file that is no archive, for one, is listed as not undoable, and the stand-in does nothing. */
const unexplained = (left) => left.filter((reason) => !reason.startsWith('It cannot be undone'));

test('an undo restores the instance, and undoing the undo restores the run', async () => {
  const folder = useStateFolder();
  const property = fc.asyncProperty(steps, fc.boolean(), async (allSteps, listsDeep) => {
    const instance = newInstance();
    instance.files.listsDeep = listsDeep;
    const journal = journalOf(instance, folder);
    const before = instance.snapshot();
    const changes = await play(journal, instance, allSteps);
    const after = instance.snapshot();

    const undone = await journal.undo(changes);
    expect(unexplained(undone.left)).toEqual([]);
    expect(instance.snapshot()).toEqual(before);
    expect((await journal.undo(undone.changes)).left).toEqual([]);
    expect(instance.snapshot()).toEqual(after);
  });
  await fc.assert(property, RUNS);
});

test('an undo that loses its connection at any request is finished by the next', async () => {
  const folder = useStateFolder();
  const property = fc.asyncProperty(steps, fc.nat(12), fc.boolean(), async (allSteps, writes, isServed) => {
    const instance = newInstance();
    const journal = journalOf(instance, folder);
    const before = instance.snapshot();
    const changes = await play(journal, instance, allSteps);

    let left = writes;
    instance.intercept = async ({ method }, serve) => {
      if (left < 0) return undefined;
      if (['GET', 'PROPFIND'].includes(method) || (left -= 1) >= 0) return serve();
      if (isServed) await serve();
    };
    await journal.undo(changes).catch((error) => expect(error.message).toBe('the connection broke'));
    instance.intercept = (_, serve) => serve();
    expect(unexplained((await journal.undo(changes)).left)).toEqual([]);
    expect(instance.snapshot()).toEqual(before);
  });
  await fc.assert(property, RUNS);
});

test('an undo never touches a file that someone else has written since', async () => {
  const folder = useStateFolder();
  const property = fc.asyncProperty(steps, fc.nat(), async (allSteps, choice) => {
    const instance = newInstance();
    const journal = journalOf(instance, folder);
    const changes = await play(journal, instance, allSteps);
    const paths = instance.files.below('Cartridges');
    const chosen = paths[choice % paths.length];
    const theirs = instance.files.isFolder(chosen) ? `${chosen}/theirs` : chosen;
    instance.files.write(theirs, 'a colleague wrote this');
    await journal.undo(changes);
    expect(String(instance.files.read(theirs))).toBe('a colleague wrote this');
  });
  await fc.assert(property, RUNS);
});
