export { MCPServers } from './mcp/library/agent-servers.js';
