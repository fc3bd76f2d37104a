// The grants that a user can give from code. Each matches a flag of `b2c mcp run`.

/** A folder or a file. It is read-only by default; `write` adds to that, and `delete` includes `write`. */
export class FSAccess {
  readonly write: boolean;
  readonly delete: boolean;

  constructor(
    readonly path: string,
    options: { write?: boolean; delete?: boolean } = {},
  ) {
    if (typeof path !== 'string' || typeof options !== 'object')
      throw new TypeError('FSAccess takes a path, and perhaps { write: true } or { delete: true }.');
    this.delete = options.delete === true;
    this.write = options.write === true || this.delete;
  }
}

/** One variable of this process's environment. */
export class EnvironmentVariable {
  constructor(readonly name: string) {}
}

/** A variable that the server holds as a placeholder, which works on this host (`HOST` or `HOST:PORT`) alone. */
export class SecretVariable {
  constructor(
    readonly name: string,
    readonly host: string,
  ) {}
}

/** Connections to one port of one host name or IP address. */
export class DomainPort {
  constructor(
    readonly domain: string,
    readonly port: number = 443,
  ) {}
}

export type RuntimePermission = FSAccess | EnvironmentVariable | SecretVariable | DomainPort;
