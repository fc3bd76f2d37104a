// Starts the program from one script and V8's code cache for it, which the build makes. That takes a third off a
// short command. Another Node release rejects the cache, and compiles the script as usual.
import { createRequire } from 'node:module';

// `import` would evaluate every lazy export of these modules.
const load = createRequire(import.meta.url);
const { readFileSync } = load('node:fs') as typeof import('node:fs');
const { Script } = load('node:vm') as typeof import('node:vm');

type Program = (
  require: NodeJS.Require,
  importModule: (name: string) => Promise<unknown>,
  url: string,
) => { main(): Promise<void> };

const read = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));

export const script = new Script(read('program.js').toString(), {
  filename: 'program.js',
  cachedData: read('program.cache'),
});

await (script.runInThisContext() as Program)(load, (name) => import(name), import.meta.url).main();
