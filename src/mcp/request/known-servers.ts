// What well-known servers need and their entry in a client's file does not show.
import type { Level } from './grants.js';

interface KnownServer {
  /** What its work in a folder takes. It is told its folders by arguments or by the client's roots. */
  folders?: Level;
  /** Variables that move a file from its own install, which is read-only, into its home. */
  homeFiles?: Record<string, string>;
  /** It has no job without a host that the user chooses. */
  needsHosts?: true;
  /** Why grants are the wrong way to confine it. */
  unsuited?: string;
}

const SERVERS = new Map<string, KnownServer>([
  ['@modelcontextprotocol/server-filesystem', { folders: 'delete' }],
  ['@modelcontextprotocol/server-memory', { homeFiles: { MEMORY_FILE_PATH: 'memory.jsonl' } }],
  [
    '@salesforce/b2c-dx-mcp',
    {
      unsuited:
        'It signs in to B2C, so it needs your Safety Mode level. Start it with: b2c agent run -- COMMAND',
    },
  ],
  ['mcp-server-git', { folders: 'delete' }],
  ['mcp-server-fetch', { needsHosts: true }],
]);

export function knownServer(packageName = ''): KnownServer {
  return SERVERS.get(packageName.toLowerCase()) ?? {};
}

/** Where the token in a variable is usually sent. */
const TOKEN_HOSTS: [variable: RegExp, host: string][] = [
  [/^(GITHUB|GH)_\w*(TOKEN|PAT)$/, 'api.github.com'],
  [/^GITLAB_\w*TOKEN$/, 'gitlab.com'],
  [/^SLACK_\w*TOKEN$/, 'slack.com'],
  [/^BRAVE_API_KEY$/, 'api.search.brave.com'],
  [/^NOTION_(TOKEN|API_KEY)$/, 'api.notion.com'],
  [/^FIGMA_\w*(KEY|TOKEN)$/, 'api.figma.com'],
  [/^GOOGLE_MAPS_API_KEY$/, 'maps.googleapis.com'],
];

export function usualHostOf(variable: string): string | undefined {
  return TOKEN_HOSTS.find(([name]) => name.test(variable))?.[1];
}
