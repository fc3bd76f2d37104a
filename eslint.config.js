import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** What each folder of src/ may import. `types` may be imported with `import type` only. */
const LAYERS = {
  agent: { folders: ['openshell', 'local', 'mcp', 'guard', 'policy', 'audit', 'b2c', 'config'] },
  report: { folders: ['audit', 'policy', 'b2c'] },
  openshell: { folders: ['policy', 'audit', 'b2c', 'config'] },
  local: { folders: ['policy', 'audit', 'b2c', 'config'] },
  mcp: { folders: ['guard', 'local', 'policy', 'audit'] },
  guard: { folders: ['audit'] },
  policy: { folders: ['b2c'], types: ['config'], pure: true },
  audit: { folders: [] },
  b2c: { folders: [], types: ['config'], pure: true },
  config: { folders: [] },
};
const FOLDERS = ['cli', ...Object.keys(LAYERS)];
const EFFECTS = {
  regex:
    '^(node:(fs|child_process|https?|tls|os|process)|execa)|/(files|state|lock|paths|programs|records)\\.js$',
  message: 'This folder only decides: it touches no files, processes or sockets.',
};

function restrict(files, patterns, ignores = []) {
  return { files, ignores, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

function layer([name, { folders, types = [], pure }]) {
  const patterns = FOLDERS.filter((other) => other !== name && !folders.includes(other)).map((other) => ({
    regex: `^(\\.\\./)+${other}/`,
    allowTypeImports: types.includes(other),
    message: `src/${name} may not import src/${other}: see docs/architecture.md.`,
  }));
  return restrict([`src/${name}/**`], pure ? [...patterns, EFFECTS] : patterns);
}

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  Object.entries(LAYERS).map(layer),
  restrict(
    ['src/*.ts'],
    [
      {
        regex: `^\\./(${FOLDERS.join('|')})/`,
        message: 'Every folder imports these files, so they import none.',
      },
    ],
    ['src/index.ts', 'src/openai.ts'],
  ),
);
