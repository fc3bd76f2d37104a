import { type Address, formatAddress } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import type { CustomerDataMode, SafetyLevel } from '../../base/levels.js';
import type { Instance } from '../../config/types.js';
import { chooseLogin } from './agent.js';
import type { Choices } from '../../sandbox/model.js';

/** The choices that are remembered for a sandbox. What is unset has its default. */
export interface SandboxOptions {
  /** Unset while no one has chosen a level. */
  safetyLevel?: SafetyLevel;
  /** Unset while no one has chosen a mode. */
  customerData?: CustomerDataMode;
  allowHosts: string[];
  mcp?: boolean;
  agent?: string;
  /** The variable of the agent's secret. Unset while none was seen. */
  agentLogin?: string;
  image?: string;
  cliVersion?: string;
  ocsf?: boolean;
  broker?: boolean;
  gateway?: string;
  workspace?: string;
  push?: string;
}

/** What one run asks for. `false` takes an option back. */
export interface SetupChoices extends Choices {
  allInstances?: boolean;
  removeHost?: Address[];
  mcp?: boolean;
  image?: string | false;
  cliVersion?: string;
  ocsf?: boolean;
  broker?: boolean;
  gateway?: string | false;
  workspace?: string | false;
  push?: string | false;
  dryRun?: boolean;
  force?: boolean;
  recreate?: boolean;
  upload?: boolean;
  /** A folder, or `false` for no offer to save. */
  save?: string | false;
  yes?: boolean;
  verbose?: boolean;
}

/** These values reach a Dockerfile, a script or an argument list, so each has a narrow form. */
const FORMS = {
  image: { form: /^\w[\w./:@-]{0,511}$/, is: 'an image reference, such as registry.example.com/agent:1' },
  cliVersion: { form: /^(latest|\d+\.\d+\.\d+(-[\da-z.-]+)?)$/i, is: 'a release number or "latest"' },
  gateway: { form: /^\w[\w.-]{0,127}$/, is: 'the name of a gateway, as `openshell gateway list` shows it' },
  workspace: {
    form: /^[a-z0-9][a-z0-9-]{0,62}$/,
    is: 'the name of a workspace, as `openshell workspace list` shows it',
  },
  push: {
    form: /^([a-z0-9][a-z0-9.-]*(:\d+)?\/)?[a-z0-9][a-z0-9._/-]{0,254}(?<![./_-])$/,
    is: 'a repository without a tag, such as registry.example.com/team/b2c-openshell',
  },
};

export type TextOption = keyof typeof FORMS;
export const TEXT_OPTIONS = Object.keys(FORMS) as TextOption[];

/** `where` names the flag or key for the error. */
export function parseTextOption(option: TextOption, value: unknown, where: string): string {
  const { form, is } = FORMS[option];
  if (typeof value === 'string' && form.test(value.trim())) return value.trim();
  throw new UsageError(`${where}: ${JSON.stringify(value)} is not ${is}.`);
}

/** OpenShell follows this variable. It is remembered like the flag, so that another shell finds the sandbox. */
function shellWorkspace({ OPENSHELL_WORKSPACE: name }: NodeJS.ProcessEnv): string | undefined {
  return name ? parseTextOption('workspace', name, 'OPENSHELL_WORKSPACE') : undefined;
}

/** Lays this run's flags over what was remembered. The level and customer data are left to `resolveSandbox`. */
export function chooseOptions(
  remembered: SandboxOptions | undefined,
  flags: SetupChoices,
  instance: Instance,
): { options: SandboxOptions; warnings: string[] } {
  const pick = <K extends TextOption | 'mcp' | 'ocsf' | 'broker' | 'agent'>(key: K): SandboxOptions[K] =>
    ((flags[key] ?? remembered?.[key]) || undefined) as SandboxOptions[K];
  const hosts = new Set([...(remembered?.allowHosts ?? []), ...(flags.allowHost ?? []).map(formatAddress)]);
  const notRemoved = (flags.removeHost ?? []).map(formatAddress).filter((host) => !hosts.delete(host));
  const agent = pick('agent');
  const options = {
    allowHosts: [...hosts].sort(),
    mcp: pick('mcp'),
    agent,
    agentLogin:
      agent && chooseLogin(instance, agent, { remembered: remembered?.agentLogin, asked: !!flags.agent }),
    image: pick('image'),
    cliVersion: flags.cliVersion === 'latest' ? undefined : pick('cliVersion'),
    ocsf: pick('ocsf'),
    broker: pick('broker'),
    gateway: pick('gateway'),
    workspace: pick('workspace') ?? shellWorkspace(process.env),
    push: pick('push'),
  };
  return { options, warnings: notRemoved.map((host) => `--remove-host: ${host} was not an extra host.`) };
}
