// Bundles src/ into dist/. Start-up time is a feature: a module runs only when a command needs it, templates are
// compiled here, and so is the program, as far as a dry run takes it.
import { spawnSync } from 'node:child_process';
import { cp, mkdir, mkdtemp, readFile, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build, transform } from 'esbuild';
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

/** The CLI chooses its colours itself. Chalk's own test for them would load Node's network modules on every start. */
const noColourTest = {
  name: 'no-colour-test',
  setup(bundler) {
    bundler.onLoad({ filter: /chalk\/source\/vendor\/supports-color/ }, () => ({
      contents: 'export default {};',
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

/** The parser of guardrails files is required on demand. Only as a part of its own does it stay unread until then. */
const lateGuardrails = {
  name: 'late-guardrails',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/parse\.js$/ }, ({ kind, resolveDir }) =>
      kind === 'require-call' && resolveDir.endsWith('src/config/guardrails')
        ? { path: './guardrails.js', external: true }
        : undefined,
    );
  },
};

/** These need about a hundred parts, and start sooner from a bundle of their own. src/cli/start.ts names them too. */
const WHOLE_COMMANDS = ['agent/run', 'setup/openshell'];

/** Large libraries that those commands need only now and then. Each is a part of its own. */
const LIBRARIES = ['yaml', 'zod'];

const separateLibraries = {
  name: 'separate-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, ({ path }) => ({
      path: `./${path}.js`,
      external: true,
    }));
  },
};

/** Leaves every other command out of a bundle. */
const onlyCommand = (command) => ({
  name: 'only-command',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\// }, ({ path, importer }) =>
      importer.endsWith('src/cli/commands.ts') && path !== `./${command}.js`
        ? { path, external: true }
        : undefined,
    );
  },
});

/** The command line in parts, each as a function in the form that src/cli/start.ts calls. */
async function bundleProgram() {
  const options = {
    ...SHARED,
    minifyIdentifiers: true,
    outdir: 'dist/program',
    format: 'esm',
    define: { 'import.meta.url': 'bundleUrl' },
    write: false,
  };
  const { outputFiles } = await build({
    ...options,
    entryPoints: { main: 'src/cli/main.ts', guardrails: 'src/config/guardrails/parse.ts' },
    plugins: [templates, noColourTest, lateGuardrails],
    splitting: true,
  });
  const whole = await Promise.all(
    WHOLE_COMMANDS.map((command) =>
      build({
        ...options,
        entryPoints: { [command.replace('/', '-')]: 'src/cli/main.ts' },
        // So that each of Node's modules is loaded where it is needed, and not at the top.
        format: 'cjs',
        plugins: [templates, noColourTest, onlyCommand(command), separateLibraries],
      }),
    ),
  );
  const libraries = await build({ ...options, entryPoints: LIBRARIES, format: 'cjs' });
  await mkdir('dist/program');
  const convert = async ({ path, text }) => {
    // Every `import()` becomes a `require`, but for that of the one package that is not bundled.
    const source = text.replaceAll(`import("${SRT}/`, `importModule("${SRT}/`);
    const { code } = await transform(source, {
      format: 'cjs',
      minifyWhitespace: true,
      target: SHARED.target,
      supported: { 'dynamic-import': false },
    });
    // esbuild escapes all but regular expressions and comments.
    const ascii = code.replace(
      /[\u0080-\uffff]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    await writeFile(
      path,
      `((module, exports, require, importModule, bundleUrl) => { 'use strict'; ${ascii}\n})`,
    );
    await writeFile(`${path}.cache`, '');
  };
  await Promise.all(
    [...outputFiles, ...[...whole, libraries].flatMap((each) => each.outputFiles)].map(convert),
  );
}

/** What V8 compiles for these commands is kept. They change only a temporary folder. */
const REHEARSALS = [
  ['setup', 'openshell', '--dry-run', '--safety-level', 'READ_ONLY'],
  ['agent', 'run', '--safety-level', 'READ_ONLY', '--', 'true'],
  ['mcp', 'run', 'command:true', '--yes'],
  ['policy', 'init'],
  ['setup', 'openshell', '--dry-run', '--safety-level', 'NO_DELETE'],
];

async function cacheProgram() {
  const folder = await mkdtemp(join(tmpdir(), 'b2c-build-'));
  const save = `const { parts } = require(${JSON.stringify(resolve('dist/cli.cjs'))});
    process.on('exit', () => {
      for (const [file, { script }] of parts) fs.writeFileSync(file + '.cache', script.createCachedData());
    });`;
  try {
    const cwd = join(folder, 'project');
    await cp('examples/dw.json', join(cwd, 'dw.json'));
    const options = { cwd, env: { HOME: folder }, timeout: 60_000 };
    spawnSync('git', ['init'], options);
    // Where no sandbox can start, what was compiled until then is kept.
    for (const args of REHEARSALS) spawnSync(process.execPath, ['--eval', save, 'b2c', ...args], options);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function bundle() {
  const earlier = await readdir('dist').catch(() => []);
  await Promise.all(
    earlier.filter((name) => name !== 'types').map((name) => rm(`dist/${name}`, { recursive: true })),
  );
  await build({ ...SHARED, entryPoints: ['src/cli/start.ts'], outfile: 'dist/cli.cjs', format: 'cjs' });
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
