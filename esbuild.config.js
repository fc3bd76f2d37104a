// Bundles src/ into dist/. Start-up time is a feature: each command is a chunk that loads only when it runs,
// and templates are compiled here, so that only the Handlebars runtime ships.
import { readFile, readdir, rm } from 'node:fs/promises';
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

async function bundle() {
  const earlier = await readdir('dist').catch(() => []);
  await Promise.all(earlier.filter((name) => name !== 'types').map((name) => rm(`dist/${name}`)));
  await build({
    entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts', openai: 'src/openai.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    minifySyntax: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    external: ['@anthropic-ai/sandbox-runtime'],
    banner: { js: "import{createRequire as _cr}from'node:module';const require=_cr(import.meta.url);" },
    plugins: [templates],
    logLevel: 'warning',
  });
  // Node programs inside a sandbox load these with --require.
  await build({
    entryPoints: ['src/local/inside/*.ts'],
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
