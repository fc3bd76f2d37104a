// Settings of a gateway under which our policy is not what a sandbox is held to.
import { Failure, messageOf } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import type { OpenShell, Sandbox } from './client.js';

const APPROVAL = 'proposal_approval_mode';

/** A sandbox's values come with their scope. The gateway's own are plain. */
interface Settings {
  settings?: Record<string, string | { value?: string; scope?: string } | undefined>;
}

export function requireOwnPolicy({ name, policy_source }: Sandbox): void {
  if (policy_source !== 'global') return;
  throw new Failure(
    `The gateway enforces a global policy on ${name}, in place of ours. The safety level is not enforced.`,
    "Ask the gateway's administrator to remove the global policy, or use another gateway with --gateway.",
  );
}

/** With automatic approval, a blocked connection becomes an allow rule. Without a name, it checks for a new sandbox. */
export async function requireManualApproval(
  client: OpenShell,
  name: string | undefined,
  ui: Pick<Ui, 'warn'>,
): Promise<void> {
  const { settings } = await client
    .ask<Settings>('settings', 'get', name ?? '--global', '--json')
    .catch((error: unknown): Settings => {
      const cause = messageOf(error).replace(/\s*\n\s*/g, ' ');
      ui.warn(`It is not known whether the gateway approves blocked connections by itself. ${cause}`);
      return {};
    });
  const setting = settings?.[APPROVAL];
  const { value, scope } = typeof setting === 'object' ? setting : { value: setting, scope: 'global' };
  if (value !== 'auto') return;
  const target = scope === 'sandbox' && name ? name : '--global';
  const command = client.commandLine('settings', 'set', target, '--key', APPROVAL, '--value', 'manual');
  throw new Failure(
    `The gateway approves blocked connections by itself (${APPROVAL} is auto), so a sandbox could reach any public host.`,
    `${target === name ? 'Turn that off with' : "Use another gateway, or ask this one's administrator to run"}: ${command}`,
  );
}
