import { defineConfig } from 'vitest/config';
import { templateModule } from './esbuild.config.js';

const templates = {
  name: 'templates',
  transform: (source, file) => (file.endsWith('.hbs') ? templateModule(source, file) : undefined),
};

export default defineConfig({
  plugins: [templates],
  test: {
    // Tests mostly wait for child processes, so no core is kept back.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'product',
          include: ['test/**/*.test.js'],
          exclude: ['test/conformance', 'test/install'],
        },
      },
      { extends: true, test: { name: 'conformance', include: ['test/conformance/*.test.js'] } },
      {
        extends: true,
        test: {
          name: 'install',
          include: ['test/install/*.test.js'],
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
