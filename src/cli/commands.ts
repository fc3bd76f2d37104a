import type { Command } from 'commander';

type Loader = () => Promise<{ command(): Command }>;

/** Every command of ours, by topic. A command's code loads only when it runs or help lists it. */
export const TOPICS: Record<string, { summary: string; commands: Record<string, Loader> }> = {
  setup: {
    summary: 'Create an OpenShell sandbox from your B2C configuration',
    commands: {
      openshell: () => import('./setup/openshell.js'),
      completion: () => import('./setup/completion.js'),
    },
  },
  agent: {
    summary: 'Run a command confined, and look after your sandboxes',
    commands: {
      run: () => import('./agent/run.js'),
      pull: () => import('./agent/pull.js'),
      approve: () => import('./agent/approve.js'),
      status: () => import('./agent/status.js'),
      doctor: () => import('./agent/doctor.js'),
      remove: () => import('./agent/remove.js'),
    },
  },
  policy: {
    summary: 'Question what a sandbox may do',
    commands: {
      init: () => import('./policy/init.js'),
      check: () => import('./policy/check.js'),
      show: () => import('./policy/show.js'),
      diff: () => import('./policy/diff.js'),
      suggest: () => import('./policy/suggest.js'),
    },
  },
  changes: {
    summary: 'See what an agent changed, and undo it',
    commands: {
      list: () => import('./changes/list.js'),
      diff: () => import('./changes/diff.js'),
      undo: () => import('./changes/undo.js'),
    },
  },
  audit: {
    summary: 'Keep and read the audit log',
    commands: {
      sync: () => import('./audit/sync.js'),
      list: () => import('./audit/list.js'),
      verify: () => import('./audit/verify.js'),
      export: () => import('./audit/export.js'),
      report: () => import('./audit/report.js'),
    },
  },
  mcp: {
    summary: 'Run MCP servers confined',
    commands: {
      run: () => import('./mcp/run.js'),
      wrap: () => import('./mcp/wrap.js'),
      unwrap: () => import('./mcp/unwrap.js'),
      tools: () => import('./mcp/tools.js'),
      consents: () => import('./mcp/consents.js'),
      revoke: () => import('./mcp/revoke.js'),
    },
  },
};
