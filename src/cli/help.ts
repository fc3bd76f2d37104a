import type { Command } from 'commander';

/** Ends a command's help with command lines to copy. */
export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  $ ${line}`).join('\n')}`);
}

/** Examples for each topic's help. The first of each also shows in the root's. */
export const EXAMPLES: Record<string, string[]> = {
  setup: [
    'b2c setup openshell --safety-level READ_ONLY --dry-run',
    'b2c setup openshell --instance staging --safety-level READ_ONLY',
    'b2c setup openshell --recreate',
  ],
  agent: [
    'b2c agent run --safety-level NO_DELETE -- b2c code deploy',
    'b2c agent run --instance staging --allow-host api.example.com -- bash',
    'b2c agent status',
    'b2c agent doctor',
    'b2c agent remove b2c-dev --dry-run',
  ],
  policy: [
    'b2c policy show',
    'b2c policy init',
    'b2c policy check DELETE https://dev.shop.example.com/s/-/dw/data/v25_6/code_versions/version1',
    'b2c policy diff old-policy.yaml .openshell/b2c-dev/policy.yaml',
  ],
  changes: ['b2c changes list', 'b2c changes diff --run last', 'b2c changes undo --run last'],
  audit: ['b2c audit list', 'b2c audit sync --name b2c-dev', 'b2c audit verify'],
  mcp: ['b2c mcp run manifest.json --read ./docs -- ./docs'],
};

export const OTHER_COMMANDS =
  'Other commands, such as "b2c code list" or "b2c setup skills", go to the\nofficial B2C CLI: the next b2c on PATH.';
