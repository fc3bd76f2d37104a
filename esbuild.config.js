// Bundles src/ into dist/. Start-up time is a feature: a module runs only when a command needs it, templates are
// compiled here, and so is the program, as far as a dry run takes it.
import { execFileSync } from 'node:child_process';
import { cp, mkdtemp, readFile, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import Handlebars from 'handlebars';

/** The source of a module whose default export renders the template. Only HTML templates escape values. */
export function templateModule(source, file) {
  const spec = Handlebars.precompile(source, { strict: true, noEscape: !file.endsWith('.html.hbs') });
  return `import Handlebars from 'handlebars/runtime.js';\nexport default Handlebars.template(${spec});`;
}

const templates = {
  name: 'templates',
  setup(bundler) {
    bundler.onLoad({ filter: /\.hbs$/ }, async ({ path }) => ({
      contents: templateModule(await readFile(path, 'utf8'), path),
    }));
  },
};

const SRT = '@anthropic-ai/sandbox-runtime';
const SHARED = {
  bundle: true,
  minifySyntax: true,
  minifyWhitespace: true,
  platform: 'node',
  target: 'node20',
  external: [SRT],
  plugins: [templates],
  logLevel: 'warning',
};

/** The command line as one function, in the form that src/cli/start.ts calls. */
async function bundleProgram() {
  const { outputFiles } = await build({
    ...SHARED,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    define: { 'import.meta.url': 'bundleUrl' },
    write: false,
  });
  // A script has no `import()` of its own.
  const code = outputFiles[0].text.replace(/\bimport\((?="(node:|@anthropic-ai\/))/g, 'importModule(');
  await writeFile(
    'dist/program.js',
    `((require, importModule, bundleUrl) => { 'use strict'; const module = {}; ${code}\nreturn module.exports; })`,
  );
}

/** Runs a dry run, and keeps the code that V8 compiled for it. */
async function cacheProgram() {
  const [start, cache] = [pathToFileURL('dist/cli.js'), resolve('dist/program.cache')];
  const folder = await mkdtemp(join(tmpdir(), 'b2c-build-'));
  const save = `const { script } = await import(${JSON.stringify(start)});
    (await import('node:fs')).writeFileSync(${JSON.stringify(cache)}, script.createCachedData());`;
  try {
    await writeFile(cache, '');
    await cp('examples/dw.json', join(folder, 'dw.json'));
    const args = ['--input-type=module', '--eval', save, 'b2c', 'setup', 'openshell', '--dry-run'];
    execFileSync(process.execPath, args, { cwd: folder, env: { HOME: folder }, stdio: 'pipe' });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function bundle() {
  const earlier = await readdir('dist').catch(() => []);
  await Promise.all(earlier.filter((name) => name !== 'types').map((name) => rm(`dist/${name}`)));
  await build({ ...SHARED, entryPoints: { cli: 'src/cli/start.ts' }, outdir: 'dist', format: 'esm' });
  await bundleProgram();
  await cacheProgram();
  await build({
    ...SHARED,
    entryPoints: ['src/index.ts', 'src/openai.ts'],
    outdir: 'dist',
    splitting: true,
    format: 'esm',
    banner: { js: "import{createRequire as _cr}from'node:module';const require=_cr(import.meta.url);" },
  });
  // Node programs inside a sandbox load these.
  await build({
    entryPoints: ['src/confine/inside/*.ts', 'src/openshell/broker/inside/*.ts'],
    entryNames: '[name]',
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    minify: true,
    keepNames: true,
    platform: 'node',
    target: 'node18',
    logLevel: 'warning',
  });
}

if (process.argv[1] === import.meta.filename) await bundle();
