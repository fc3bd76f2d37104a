export { AuditLog, type GuardEntry } from './guard/audit-log.js';
export { type ActionOptions, SandboxContext } from './guard/context.js';
export { SandboxError } from './guard/error.js';
export { SandboxPolicy } from './guard/policy.js';
export { InputValidator } from './guard/validator.js';
export { DomainPort, EnvironmentVariable, FSAccess, SecretVariable } from './mcp/library/access.js';
export { MCPManifest } from './mcp/request/manifest.js';
export { Permission, Registry } from './mcp/request/permissions.js';
export { SandboxedMCPStdio, type SandboxedMCPStdioOptions } from './mcp/library/transport.js';
