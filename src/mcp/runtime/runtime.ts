import type { Address } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import type { Confined } from '../../confine/confinement.js';
import type { Ui } from '../../base/ui.js';
import type { Installed, Installer } from '../install/cache.js';
import type { ServerRequest } from '../request/request.js';
import type { Hiding } from './hiding.js';
import type { Home } from './home.js';
import type { SecretProxy } from './secret-proxy.js';

export interface Start {
  /** Absent for a command that is already installed. */
  installed?: Installed;
  /** The granted variables. */
  env: Record<string, string>;
  home: Home;
  hiding: Hiding;
  secrets?: SecretProxy;
  onConnection: (address: Address, allowed: boolean) => void;
}

/** Somewhere to install and run one server. */
export interface Runtime extends Installer {
  /** What a command that is already installed loads from the user's folders. */
  code: string[];
  withholdsDelete: () => boolean;
  /** Gets the runtime itself ready. */
  provide?(ui: Pick<Ui, 'step'>): Promise<void>;
  start(start: Start): Promise<Confined>;
}

export async function loadRuntime(request: ServerRequest): Promise<Runtime> {
  if (request.runtime === 'docker') return (await import('./docker.js')).dockerRuntime(request);
  if (request.runtime !== 'embedded') throw new UsageError('The runtime must be embedded or docker.');
  if (request.image) throw new UsageError('--image needs --runtime docker.');
  return (await import('./embedded.js')).embeddedRuntime(request);
}
