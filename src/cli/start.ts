// Loads the program, which the build has cut into parts so that a command reads only what it needs. Each part comes
// with V8's code cache. Another Node release rejects that cache, and compiles the part as usual.
// This file is built as CommonJS: Node's ES module loader alone would take a tenth of a short command's time.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

interface Module {
  exports: object;
}

type Part = (
  module: Module,
  exports: object,
  require: (name: string) => object,
  importModule: (name: string) => Promise<unknown>,
  url: string,
) => void;

/** Node's modules that many files name and few commands use. */
const SLOW_MODULES = /^(node:)?(child_process|os|(timers|fs|stream)\/promises|https?|tls|zlib)$/;

const load = (name: string): object => module.require(name) as object;

/** A module that is loaded when it is first used. */
function deferred(name: string): object {
  let loaded: object | undefined;
  const exported = (): object => (loaded ??= load(name));
  return new Proxy(
    {},
    {
      get: (_, key): unknown => Reflect.get(exported(), key),
      ownKeys: () => Object.keys(exported()),
      getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
    },
  );
}

const url = pathToFileURL(__filename).href;
/** By file. The build reads the scripts from here, to save their caches. */
export const parts = new Map<string, Module & { script: Script }>();

function requireModule(name: string): object {
  if (!name.startsWith('./')) return SLOW_MODULES.test(name) ? deferred(name) : load(name);
  const file = `${__dirname}/program/${name.slice(2)}`;
  let part = parts.get(file);
  if (!part) {
    const cachedData = readFileSync(`${file}.cache`);
    // The build writes only ASCII, which needs no decoding.
    part = { exports: {}, script: new Script(readFileSync(file, 'latin1'), { filename: file, cachedData }) };
    parts.set(file, part);
    (part.script.runInThisContext() as Part)(
      part,
      part.exports,
      requireModule,
      (other) => import(other),
      url,
    );
  }
  return part.exports;
}

const command = process.argv.slice(2, 4).join('-');
const entry = ['agent-run', 'setup-openshell'].includes(command) ? `./${command}.js` : './main.js';
// With nothing left to do, this spares Node the work of taking its heap apart.
process.once('beforeExit', () => process.exit());
void (requireModule(entry) as typeof import('./main.js')).main();
