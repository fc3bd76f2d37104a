// What the stand-ins share: their state, one file for each object, and the life of one call.
import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

export function openStore(folder) {
  const file = (kind, name) => join(folder, kind, `${encodeURIComponent(name)}.json`);
  const names = (kind) => {
    mkdirSync(join(folder, kind), { recursive: true });
    const files = readdirSync(join(folder, kind)).filter((name) => name.endsWith('.json'));
    return files.map((name) => decodeURIComponent(name.slice(0, -'.json'.length))).sort();
  };
  const get = (kind, name) => {
    try {
      return JSON.parse(readFileSync(file(kind, name), 'utf8'));
    } catch (error) {
      if (error.code === 'ENOENT') return undefined;
      throw error;
    }
  };
  return {
    folder,
    names,
    get,
    all: (kind) => names(kind).flatMap((name) => get(kind, name) ?? []),
    put(kind, name, value) {
      mkdirSync(dirname(file(kind, name)), { recursive: true });
      writeFileSync(`${file(kind, name)}.${process.pid}`, JSON.stringify(value));
      renameSync(`${file(kind, name)}.${process.pid}`, file(kind, name));
    },
    remove: (kind, name) => rmSync(file(kind, name), { force: true }),
    config: () => get('control', 'config') ?? {},
    logFile: (sandbox) => join(folder, `${sandbox}.log`),
    /** Where a path inside a sandbox is kept. A relative one starts at /sandbox. */
    inSandbox: (sandbox, path) => join(folder, 'files', sandbox, path.startsWith('/') ? '' : 'sandbox', path),
  };
}

/** One page of a list. */
export function page(store, all, flags) {
  const start = Number(flags['page-token'] ?? 0);
  const end = start + Number(flags['page-size'] ?? store.config().pageSize ?? 100);
  return { items: all.slice(start, end), next_page_token: end < all.length ? String(end) : '' };
}

export class Refusal extends Error {
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

export const text = { type: 'string' };
export const texts = { type: 'string', multiple: true };
export const flag = { type: 'boolean' };

function parse(args, { options, operands: [least, most] = [0, 0] }, globalOptions) {
  try {
    const parsed = parseArgs({
      args,
      options: { ...globalOptions, ...options },
      allowPositionals: true,
      tokens: true,
    });
    const end = parsed.tokens.find((token) => token.kind === 'option-terminator')?.index ?? args.length;
    const rest = args.slice(end + 1);
    const operands = parsed.positionals.slice(0, parsed.positionals.length - rest.length);
    if (operands.length < least || operands.length > most) throw new Error('wrong number of arguments');
    return { flags: parsed.values, operands, rest };
  } catch (error) {
    throw new Refusal(`error: ${error.message}`, 2);
  }
}

/** Takes the fault that a test planted for this call. Each strikes once. */
function takeFault(store, line) {
  const fault = store.get('control', 'fault');
  if (!fault || !line.includes(fault.match)) return undefined;
  store.remove('control', 'fault');
  return fault;
}

/** Runs the command that `argv` names: `commands` maps words to `{ options, operands, changes, run }`. */
export async function serve({ program, store, commands, globalOptions = {}, leading = [], args, before }) {
  const words = Object.keys(commands).find((key) => key.split(' ').every((word, at) => args[at] === word));
  const call = {
    argv: [program, ...leading, ...args],
    env: process.env,
    changes: !!commands[words]?.changes,
  };
  appendFileSync(join(store.folder, 'calls.jsonl'), `${JSON.stringify(call)}\n`);
  try {
    if (!words) throw new Refusal(`error: unrecognized subcommand '${args.join(' ')}'`, 2);
    const parsed = parse(
      [...leading, ...args.slice(words.split(' ').length)],
      commands[words],
      globalOptions,
    );
    const fault = takeFault(store, [program, ...args].join(' '));
    if (fault?.when === 'hang') await sleep(60_000);
    if (fault?.when === 'before') throw new Refusal(fault.message);
    before?.(words, parsed.flags);
    await commands[words].run(parsed);
    if (fault?.when === 'after') throw new Refusal(fault.message);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    console.error(error.message);
    process.exitCode = error.exitCode;
  }
}
