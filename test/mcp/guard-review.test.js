import { expect, test } from 'vitest';
import { buildGuard } from '../../src/mcp/request/guard-file.ts';
import { idleRules, rulesUnfitForTools } from '../../src/mcp/request/guard-review.ts';

test.for([
  [{ allowActions: ['git_log', 'git_s*'], denyActions: ['git_*'] }, [/"git_log".*"git_\*"/, /"git_s\*"/]],
  [{ allowActions: ['git_*'], denyActions: ['git_reset', 'git_*_all'] }, []],
  [{ denyActions: ['*'], tools: { a: { requireString: { b: {} } } } }, [/tool "a" has no effect/]],
  [{ tools: { a: { paths: ['path'] } } }, [/no allowPaths/]],
  [{ tools: { a: { readOnly: true } }, trustHints: true }, [/not readOnly/, /trustHints has no effect/]],
  [{ readOnly: true }, [/refuses every tool/]],
  [{ readOnly: true, tools: { a: { readOnly: true } } }, []],
])('the guard %j is warned of as %s', ([json, warnings]) => {
  expect(idleRules(buildGuard(json))).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
});

test.for([
  [{ denyActions: ['svae'] }, undefined, [/"svae" matches no tool/]],
  [{ tools: { save: { forbidSubstrings: { pth: ['..'] } } } }, undefined, [/checks "pth"/]],
  [{ tools: { save: { forbidSubstrings: { path: ['..'] } } } }, undefined, []],
  [
    { allowActions: ['save'], readOnly: true },
    'why',
    [/only refused tools \(save: why\)/, /hides every tool.*readOnly/],
  ],
])('against the listed tools, %j with the refusal %j gives %s', ([json, refusal, warnings]) => {
  const tool = { name: 'save', inputSchema: { properties: { path: {} } } };
  expect(rulesUnfitForTools(buildGuard(json), [{ tool, refusal }])).toEqual(
    warnings.map((warning) => expect.stringMatching(warning)),
  );
});
