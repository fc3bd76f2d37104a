// Which entry may send which secret where.
import { type Address, formatAddress, isAmong, parseAddress } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import { CODING_AGENTS } from '../../catalog/agents/built-in.js';
import type { Owner } from '../guardrails/types.js';

/** What configures B2C, our presets, or the sandbox itself. */
const RESERVED =
  /^((SFCC|MRT|B2C|NODE|LD|XDG|LC|PIP|NPM_CONFIG|OPENSHELL)_.*|COMMERCE_API_SLAS_SECRET|(HTTPS?|ALL|NO)_PROXY|PATH|HOME|SHELL|USER|LANG|TERM|TMPDIR|ENV|BASH_ENV|IFS)$/;
/** GitHub's setup-node action keeps a registry's token here. */
const FREE = ['NODE_AUTH_TOKEN'];

export interface Declaration {
  owner: Owner;
  /** The file and line. */
  source: string;
}

export function refuseReserved(variable: string, { source }: Declaration): void {
  if (!RESERVED.test(variable) || FREE.includes(variable)) return;
  throw new UsageError(
    `${source}: ${variable} belongs to B2C or to the sandbox, so an entry cannot use it.`,
    'Give your secret a variable of its own.',
  );
}

/** Keeps the project's file from sending a secret that has a host elsewhere. Trusted entries must be added first. */
export class SecretOwners {
  readonly #homes = new Map<string, Address[]>();

  constructor() {
    for (const agent of CODING_AGENTS) {
      for (const { env, model = agent.model } of agent.logins)
        this.#add(env, parseAddress(model.url, agent.name));
    }
  }

  #add(variable: string, address: Address): void {
    this.#homes.set(variable, [...(this.#homes.get(variable) ?? []), address]);
  }

  bind(variable: string, address: Address, declaration: Declaration): void {
    refuseReserved(variable, declaration);
    if (declaration.owner !== 'team') return this.#add(variable, address);
    const homes = this.#homes.get(variable);
    if (!homes || isAmong(address, homes)) return;
    throw new UsageError(
      `${declaration.source}: ${variable} is the secret for ${[...new Set(homes.map(formatAddress))].join(', ')}, and the project's file cannot send it to ${formatAddress(address)}.`,
      'Give that host a variable of its own, or move the entry to your own guardrails.yaml.',
    );
  }
}
