import { defineConfig } from 'vitest/config';
import { templateModule } from './esbuild.config.js';

const templates = {
  name: 'templates',
  transform: (source, file) => (file.endsWith('.hbs') ? templateModule(source, file) : undefined),
};

/** The bundler runs a module that the source requires only when that line is reached. Here it is imported at once. */
const lateModules = {
  name: 'late-modules',
  transform(source, file) {
    const call = /\/src\/config\/.*\.ts$/.test(file) && /require\((["']\.\/\w+\.js["'])\)/.exec(source);
    return call ? `import * as late from ${call[1]};${source.replace(call[0], 'late')}` : undefined;
  },
};

/** A test file names its tier, as in `upload.system.test.js`. One that names none belongs to the quick tier. */
const SLOWER_TIERS = {
  system: {},
  network: { testTimeout: 900_000, hookTimeout: 900_000 },
  gateway: {
    testTimeout: 900_000,
    hookTimeout: 900_000,
    fileParallelism: false,
    globalSetup: 'test/support/gateway/global-setup.js',
  },
};
const filesOf = (tier) => `test/**/*.${tier}.test.js`;
const project = (test) => ({ extends: true, test });

export default defineConfig({
  plugins: [templates, lateModules],
  test: {
    // Tests mostly wait for child processes, so no core is kept back.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: [
      project({
        name: 'quick',
        include: ['test/**/*.test.js'],
        exclude: Object.keys(SLOWER_TIERS).map(filesOf),
      }),
      ...Object.entries(SLOWER_TIERS).map(([name, options]) =>
        project({ name, include: [filesOf(name)], ...options }),
      ),
    ],
  },
});
