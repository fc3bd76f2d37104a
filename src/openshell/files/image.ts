import renderDockerfile from '../../../templates/Dockerfile.hbs';
import renderPreload from '../../../templates/login-in-form.cjs.hbs';
import { B2C_MCP_SERVER, type CodingAgent } from '../../catalog/agents/coding-agent.js';
import { installArguments } from '../../config/agent.js';
import { UsageError } from '../../base/errors.js';
import { sha256 } from '../../base/host/records.js';
import type { SandboxOptions } from '../wanted/options.js';
import { shellQuote } from '../../base/text.js';

const PREFIX = '/opt/b2c';
/** The copy of Node that runs the B2C CLI and MCP server, and nothing else. */
const B2C_NODE = `${PREFIX}/libexec/node`;
/** Where the official Node image and Linux distributions put Node. */
const COMMON_NODES = ['/usr/local/bin/node', '/usr/bin/node'];
const AGENT_PREFIX = '/opt/agent';
/** Where `npm install --global` puts packages in those images. */
const COMMON_PREFIXES = ['/usr/local', '/usr'];

export interface Image {
  /** What the gateway is told to run. */
  reference: string;
  /** What release 0.1.0 had it run for the same options, if that differs. */
  firstReleaseReference?: () => string;
  /** Unset for the user's own image. */
  build?: { tag: string; dockerfile: string };
  /** The programs that may reach B2C hosts. */
  b2cBinaries: string[];
  /** The programs that may reach the coding agent's model. */
  agentBinaries: string[];
  warnings: string[];
}

function binariesOf(agent: CodingAgent | undefined, prefixes: string[]): string[] {
  const below = (prefix: string, path: string): string =>
    path.startsWith('/') ? path : `${prefix}/lib/node_modules/${path}`;
  return [
    ...new Set(prefixes.flatMap((prefix) => agent?.executables.map((path) => below(prefix, path)) ?? [])),
  ];
}

function ownImage(reference: string, { mcp, cliVersion, push }: SandboxOptions, agent?: CodingAgent): Image {
  const idle = Object.entries({ '--mcp': mcp && !agent, '--cli-version': cliVersion, '--push': push });
  const warnings = idle.flatMap(([flag, set]) =>
    set ? `${flag} has no effect with --image, which builds nothing.` : [],
  );
  warnings.push(
    `With --image, B2C hosts are open to all that runs on ${COMMON_NODES.join(' or ')}, not only to the B2C CLI.`,
  );
  const prefixes = [AGENT_PREFIX, ...COMMON_PREFIXES];
  if (agent?.npmPackage) {
    warnings.push(
      `With --image, nothing is installed: the image needs \`npm install --global ${installArguments(agent)}\`${mcp ? ` and ${B2C_MCP_SERVER.command}` : ''}. The model is open to ${agent.title} only below the npm prefix ${prefixes.join(' or ')}.`,
    );
  }
  return {
    reference,
    b2cBinaries: [B2C_NODE, ...COMMON_NODES],
    agentBinaries: binariesOf(agent, prefixes),
    warnings,
  };
}

/** The tag follows the Dockerfile's content, so an unchanged image is never built twice. */
function tagOf(dockerfile: string, repository = 'b2c-openshell'): string {
  return `${repository}:${sha256(dockerfile).slice(0, 12)}`;
}

export function imageFor(options: SandboxOptions, agent?: CodingAgent): Image {
  if (options.image) return ownImage(options.image, options, agent);
  if (agent && !agent.npmPackage)
    throw new UsageError(
      `Setup cannot install ${agent.title}, which has no npmPackage.`,
      'Add that key to its entry, or bring an image that has it with --image.',
    );
  const { cliVersion = 'latest', mcp, push } = options;
  const tools = [
    { package: `@salesforce/b2c-cli@${cliVersion}`, command: 'b2c' },
    ...(mcp ? [{ package: `${B2C_MCP_SERVER.package}@latest`, command: B2C_MCP_SERVER.command }] : []),
  ];
  const contents = {
    prefix: PREFIX,
    node: B2C_NODE,
    tools,
    agent: agent && { prefix: AGENT_PREFIX, install: installArguments(agent), program: agent.program },
  };
  const preload = {
    file: `${PREFIX}/login-in-form.cjs`,
    lines: renderPreload({}).trim().split('\n').map(shellQuote),
  };
  const dockerfile = renderDockerfile({ ...contents, preload, loginProfile: true });
  return {
    reference: tagOf(dockerfile, push),
    firstReleaseReference: () => tagOf(renderDockerfile(contents), push),
    build: { tag: tagOf(dockerfile), dockerfile },
    b2cBinaries: [B2C_NODE],
    agentBinaries: binariesOf(agent, [AGENT_PREFIX]),
    warnings: [],
  };
}
