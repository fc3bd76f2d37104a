// Runs every *.bench.js beside this file, or those whose name holds an argument: `npm run bench -- audit`.
// A benchmark exports an async function that returns rows of { what, measured, target, ok }.
import { readdirSync } from 'node:fs';

const wanted = process.argv.slice(2);
const files = readdirSync(import.meta.dirname).filter(
  (name) => name.endsWith('.bench.js') && (wanted.length === 0 || wanted.some((word) => name.includes(word))),
);

for (const file of files) {
  console.log(`\n${file.replace('.bench.js', '')}`);
  const { default: benchmark } = await import(`./${file}`);
  for (const { what, measured, target, ok } of await benchmark()) {
    console.log(`  ${ok ? 'ok  ' : 'MISS'}  ${what}: ${measured} (target: ${target})`);
    if (!ok) process.exitCode = 1;
  }
}
