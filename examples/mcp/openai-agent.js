// An agent that lists a folder through a confined MCP server, which can read that folder and nothing else.
//   npm install b2c-openshell @openai/agents zod
//   OPENAI_API_KEY=… node openai-agent.js ./src
import { join, resolve } from 'node:path';
import { Agent, run } from '@openai/agents';
import { FSAccess, SandboxedMCPStdio } from 'b2c-openshell';
import { MCPServers } from 'b2c-openshell/openai';

const folder = resolve(process.argv[2] ?? '.');
const servers = new MCPServers(
  new SandboxedMCPStdio({
    manifest: join(import.meta.dirname, 'filesystem.json'),
    runtimeArgs: [folder],
    runtimePermissions: [new FSAccess(folder)],
  }),
);

await servers.connect();
try {
  const agent = new Agent({ name: 'Lister', instructions: 'Use your tools.', mcpServers: servers });
  const result = await run(agent, `List what is in ${folder}`);
  console.log(result.finalOutput);
} finally {
  await servers.close();
}
