// What the gateway tests take from their caller. docs/gateway-tests.md explains each variable.
import { homedir } from 'node:os';
import { join } from 'node:path';

const { env } = process;

export const NEEDED = {
  B2C_TEST_DOMAIN: 'a domain whose names instance, account, mrt and other lead a sandbox to this machine',
  B2C_TEST_ADDRESS: 'the address of this machine that those names lead to',
  B2C_TEST_CERT: 'a certificate for those names, from an authority that the sandboxes trust',
  B2C_TEST_KEY: "that certificate's private key",
};

const port = Number(env.B2C_TEST_PORT ?? 443);

/** The host of one of the stand-in's services, as a configuration names it. */
export const hostOf = (service) => `${service}.${env.B2C_TEST_DOMAIN}${port === 443 ? '' : `:${port}`}`;

export const PLACE = {
  address: env.B2C_TEST_ADDRESS,
  port,
  host: hostOf('account'),
  cert: env.B2C_TEST_CERT,
  key: env.B2C_TEST_KEY,
};

export const SETUP_FLAGS = (env.B2C_TEST_SETUP_FLAGS ?? '').split(/\s+/).filter(Boolean);

/** Where the caller's `openshell` has its gateways. */
export const OPENSHELL_CONFIG = join(env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'openshell');

/** The caller's way to Docker and the gateway, and none of their B2C settings or keys. */
export const TOOLS_ENV = {
  DOCKER_CONFIG: join(homedir(), '.docker'),
  ...Object.fromEntries(
    Object.entries(env).filter(([name]) =>
      /^(DOCKER_|OPENSHELL_|XDG_RUNTIME_DIR$|USER$|SSL_CERT_|NODE_EXTRA_CA_CERTS$)/.test(name),
    ),
  ),
};
