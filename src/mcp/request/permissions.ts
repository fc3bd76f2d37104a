/** What a manifest may ask for: GuardiAgent's vocabulary. */
export const Permission = {
  MCP_AC_FILESYSTEM_READ: 'mcp.ac.filesystem.read',
  MCP_AC_FILESYSTEM_WRITE: 'mcp.ac.filesystem.write',
  MCP_AC_FILESYSTEM_DELETE: 'mcp.ac.filesystem.delete',
  MCP_AC_SYSTEM_ENV_READ: 'mcp.ac.system.env.read',
  MCP_AC_SYSTEM_ENV_WRITE: 'mcp.ac.system.env.write',
  MCP_AC_SYSTEM_EXEC: 'mcp.ac.system.exec',
  MCP_AC_SYSTEM_PROCESS: 'mcp.ac.system.process',
  MCP_AC_NETWORK_CLIENT: 'mcp.ac.network.client',
  MCP_AC_NETWORK_SERVER: 'mcp.ac.network.server',
  MCP_AC_NETWORK_BLUETOOTH: 'mcp.ac.network.bluetooth',
  MCP_AC_PERIPHERAL_CAMERA: 'mcp.ac.peripheral.camera',
  MCP_AC_PERIPHERAL_MICROPHONE: 'mcp.ac.peripheral.microphone',
  MCP_AC_PERIPHERAL_SPEAKER: 'mcp.ac.peripheral.speaker',
  MCP_AC_PERIPHERAL_SCREEN_CAPTURE: 'mcp.ac.peripheral.screen.capture',
  MCP_AC_LOCATION: 'mcp.ac.location',
  MCP_AC_NOTIFICATIONS_POST: 'mcp.ac.notifications.post',
  MCP_AC_CLIPBOARD_READ: 'mcp.ac.clipboard.read',
  MCP_AC_CLIPBOARD_WRITE: 'mcp.ac.clipboard.write',
} as const;
export type Permission = (typeof Permission)[keyof typeof Permission];

/** Where a server's package comes from. */
export const Registry = { NPM: 'npm', PYPI: 'pypi' } as const;
export type Registry = (typeof Registry)[keyof typeof Registry];
