// Builds all that stands between one sandbox and the network.
import { randomBytes } from 'node:crypto';
import type { ChainedLog } from '../audit/log.js';
import { requestRecorder } from '../audit/requests.js';
import type { Address } from '../base/address.js';
import { userName } from '../base/host/user.js';
import { count } from '../base/text.js';
import type { Ui } from '../base/ui.js';
import type { Proxy } from '../confine/confinement.js';
import { decideConnection } from '../policy/decide.js';
import type { AccessPolicy } from '../policy/model.js';
import { createAuthority } from './listener/authority.js';
import { serve } from './listener/exchange.js';
import { type Exchange, terminatingProxy } from './listener/terminating-proxy.js';
import { Pipeline } from './pipeline.js';
import { Credentials, type HostSecrets } from './secrets/credentials.js';
import { Sealer } from './secrets/seal.js';
import type { Send } from './stage.js';
import { type JournalStages, type RunChoices, journalStages } from './stages/journal/stages.js';
import { stagesFor } from './stages/list.js';
import { maskParts } from './stages/mask/parts.js';
import { Tally } from './tally.js';
import { Upstream, type UpstreamOptions } from './upstream.js';

export interface ProxyOptions {
  sandbox: { name: string; project: string };
  policy: AccessPolicy;
  secrets: HostSecrets;
  /** Placeholders and sealed tokens are derived from it. */
  key: Buffer;
  log: Pick<ChainedLog, 'name' | 'append' | 'appendRequest' | 'appendAll'>;
  /** The `source` of the audit entries. */
  source: string;
  upstream?: UpstreamOptions;
  confirmSeconds?: number;
  /** The flags of the run. */
  choices?: RunChoices;
  /** Set for an undo: the changes that it takes back, and what masks their paths if their sandbox was masked. */
  undoing?: { changes: string[]; shown?: (text: string) => string };
  ui: Pick<Ui, 'warn' | 'show'>;
}

export interface SandboxProxy {
  /** The id of the run, in the audit log and the journal. */
  run: string;
  journal: JournalStages['open'];
  /** For the sandbox's environment, by variable. */
  placeholders: Record<string, string>;
  /** Makes what takes the sandbox's connections, and the certificate that the sandbox must trust. */
  listen(): Promise<{ listener: Proxy; certificate: string }>;
  /** Sends requests through all stages without a listener. Sign them in with the placeholders. */
  sender(address: Address): Send;
  /** Waits for the calls under way. Close the log afterwards. */
  close(): Promise<void>;
  showSummary(options: { unlessIdle: boolean }): void;
}

export function createProxy(options: ProxyOptions): SandboxProxy {
  const { sandbox, policy, secrets, log, source, ui } = options;
  const mask = maskParts(policy, options.key);
  const credentials = new Credentials(policy, secrets, new Sealer(options.key, mask?.claims));
  const { placeholders, redactor } = credentials;
  const hidden = [...Object.values(secrets.values), ...Object.values(placeholders)];
  const [run, person] = [randomBytes(4).toString('hex'), userName()];
  const recorder = requestRecorder(log, {
    source,
    actor: sandbox.name,
    run,
    person,
    secrets: hidden,
    shown: options.undoing?.shown ?? mask?.shown,
  });
  const journal = journalStages({ ...options, run, person, placeholders, mask });
  const upstream = new Upstream(options.upstream ?? {});
  const tally = new Tally(mask?.shown);
  const pipeline = new Pipeline(
    stagesFor(options, { credentials, recorder, upstream, journal, mask: mask?.stage }),
    {
      recorder,
      redactor,
      tally,
    },
  );

  let unusedTunnels = 0;
  function onEmptyTunnel(address: Address): void {
    const decision = decideConnection(policy, address);
    if (decision.verdict === 'allow') return void (unusedTunnels += 1);
    tally.add(address, decision);
    recorder.decided(address, decision).catch(() => undefined);
  }

  return {
    run,
    journal: journal.open,
    placeholders,
    async listen() {
      const authority = await createAuthority();
      const handler = {
        request: (exchange: Exchange) => serve(exchange, pipeline),
        emptyTunnel: onEmptyTunnel,
        close: () => upstream.close(),
      };
      // Node's HTTP and TLS modules load with the first connection, and not before the sandbox starts.
      let server: Proxy | undefined;
      const listener: Proxy = {
        addresses: policy.addresses,
        accept: (socket) =>
          (server ??= terminatingProxy(policy.addresses, authority, handler)).accept(socket),
        close: () => (server ?? upstream).close(),
      };
      return { listener, certificate: authority.certificate };
    },
    sender: (address) => pipeline.sender({ address, secure: true, headers: {} }),
    close: () => pipeline.close().finally(() => recorder.close()),
    showSummary({ unlessIdle }) {
      if (redactor.hits > 0)
        ui.warn(
          `Responses held a secret or token ${count(redactor.hits, 'time')}. The command saw stars in its place.`,
        );
      if (unusedTunnels > 0 && tally.total === 0)
        ui.warn(
          'The command connected, but sent no request. If it reported a certificate error, make it trust the file that SSL_CERT_FILE names in the sandbox.',
        );
      const { heading, lines } = tally.summary(sandbox.name, policy.input.level);
      if (!unlessIdle || tally.total > 0) ui.show(heading, [...(mask?.summary() ?? []), ...lines]);
      if (journal.summary) ui.show(...journal.summary);
    },
  };
}
