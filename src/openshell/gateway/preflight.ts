// Each check throws a Failure whose hint is the fix.
import { isLoopback } from '../../base/address.js';
import { Failure } from '../../base/errors.js';
import type { OpenShell } from './client.js';
import { type Engine, ProgramFailure, type Secret, knownFix, runTool } from './programs.js';
import { isOlder } from './versions.js';

const OLDEST_OPENSHELL = '0.1.2';
const UPGRADE = `Upgrade to OpenShell ${OLDEST_OPENSHELL} or later: https://github.com/NVIDIA/OpenShell`;

export interface Gateway {
  /** Tells this gateway and workspace from any other. */
  id: string;
  /** Whether it is on another machine, where it cannot see local images. */
  remote: boolean;
}

export async function checkEngine(engine: Engine, secrets?: readonly Secret[]): Promise<void> {
  try {
    await runTool([engine, 'info'], { secrets });
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    const title = engine === 'docker' ? 'Docker' : 'Podman';
    throw new Failure(
      `${title} is not available. ${error.message}`,
      `Start ${title}, and check it with: ${engine} info`,
    );
  }
}

/** Whose images a gateway on this machine sees. It prefers Podman to Docker, and tells only an administrator. */
export async function engineOf(client: OpenShell): Promise<Engine> {
  const info = await client
    .json<{ compute_drivers?: { name?: string }[] }>('gateway', 'info')
    .catch(() => undefined);
  return info?.compute_drivers?.[0]?.name === 'podman' ? 'podman' : 'docker';
}

/** Gives the version. */
export async function checkVersion(client: OpenShell): Promise<string> {
  const version = await client.version();
  if (isOlder(version, OLDEST_OPENSHELL)) throw new Failure(`${version} is too old.`, UPGRADE);
  return version;
}

export async function checkGateway(client: OpenShell): Promise<Gateway> {
  const { gateway, server = '', status, version = '', error, authentication } = await client.status();
  const name = client.place.gateway ?? gateway;
  const subject = name ? `The OpenShell gateway ${name}` : 'An OpenShell gateway';
  if (status === 'not_configured') {
    throw new Failure(`${subject} is not configured.`, 'See which there are with: openshell gateway list');
  }
  if (authentication?.status === 'failed') {
    throw new Failure(
      `${subject} refused the authentication.`,
      `Sign in with: ${client.commandLine('gateway', 'login')}`,
    );
  }
  if (status !== 'connected') {
    throw new Failure(
      `${subject} is not connected (${[status, error].filter(Boolean).join(': ')}).`,
      knownFix(error ?? '') ?? `Start the gateway, and check it with: ${client.commandLine('status')}`,
    );
  }
  if (isOlder(version, OLDEST_OPENSHELL))
    throw new Failure(`${subject} runs ${version}, which is too old.`, UPGRADE);
  const host = URL.canParse(server) ? new URL(server).hostname : 'localhost';
  return {
    id: JSON.stringify([
      name,
      server,
      client.place.workspace ?? process.env.OPENSHELL_WORKSPACE ?? 'default',
    ]),
    remote: !isLoopback(host),
  };
}
