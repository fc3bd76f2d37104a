export { MCPServers } from './mcp/agent-servers.js';
