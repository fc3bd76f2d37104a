import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** What each folder of src/ may import, besides `base`. `types` may be imported with `import type` only. */
const SANDBOX = ['sandbox', 'config', 'policy', 'catalog'];
const PROXY = ['proxy', 'masking', 'journal', 'policy', 'catalog', 'audit'];
const LAYERS = {
  base: { folders: [] },
  catalog: { folders: [], types: ['config'], pure: true },
  config: { folders: ['catalog'] },
  policy: { folders: ['catalog'], types: ['config'], pure: true },
  audit: { folders: [] },
  journal: { folders: ['catalog'] },
  masking: { folders: ['catalog'], pure: true },
  sandbox: { folders: [...SANDBOX, 'audit'] },
  proxy: { folders: PROXY, types: ['config', 'confine'] },
  confine: { folders: [] },
  embedded: { folders: ['confine', ...SANDBOX, ...PROXY] },
  openshell: { folders: [...SANDBOX, ...PROXY] },
  guard: { folders: ['audit'] },
  mcp: { folders: ['guard', 'confine', 'sandbox', ...PROXY] },
  report: { folders: ['audit', 'journal', 'policy', 'catalog'] },
  agent: { folders: ['embedded', 'openshell', 'mcp', 'guard', 'report', 'confine', ...SANDBOX, ...PROXY] },
};
const FOLDERS = ['cli', ...Object.keys(LAYERS)];
const EFFECTS = {
  regex: '^(node:(fs|child_process|https?|tls|os|process)|execa)|/base/host/',
  message: 'This folder only decides: it touches no files, processes or sockets.',
};

/** One rule for each depth below the folder, since `../openshell/` can also lead to `policy/openshell/`. */
function layer([name, { folders, types = [], pure }]) {
  const closed = FOLDERS.filter((other) => ![name, 'base', ...folders].includes(other));
  return [1, 2, 3, 4].map((depth) => {
    const patterns = closed.map((other) => ({
      regex: `^(\\.\\./){${depth}}${other}/`,
      allowTypeImports: types.includes(other),
      message: `src/${name} may not import src/${other}: see docs/architecture.md.`,
    }));
    if (pure) patterns.push(EFFECTS);
    return {
      files: [`src/${name}/${'*/'.repeat(depth - 1)}*.ts`],
      rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
    };
  });
}

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['bin/*.js'], languageOptions: { sourceType: 'commonjs' } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  Object.entries(LAYERS).map(layer),
);
