import { missingLogin } from '../../config/agent.js';
import type { Instance } from '../../config/types.js';
import { Failure, UsageError } from '../../base/errors.js';
import { writeRecord } from '../../base/host/records.js';
import { type Ui, requireConsent } from '../../base/ui.js';
import { secretsOf } from '../wanted/agent.js';
import { claimLog } from '../../sandbox/logs.js';
import { rememberTeamLimits } from '../../sandbox/team-limits.js';
import { requireLocalGateway } from '../broker/checks.js';
import { recordApply, recordWork } from './apply-log.js';
import { OpenShell } from '../gateway/client.js';
import { type Change, liveDifference, needsConsent } from '../plan/consent.js';
import { needsRebuild } from '../plan/drift.js';
import { requireUnchanged } from '../files/folder.js';
import type { Generated } from '../files/generate.js';
import { ownerLabels } from '../gateway/labels.js';
import { observe } from '../gateway/observe.js';
import type { SetupChoices } from '../wanted/options.js';
import { isUsable } from '../gateway/phases.js';
import { type Observed, hasWantedImage, isLeftover, plan } from '../plan/plan.js';
import { type Gateway, checkEngine, checkGateway, checkVersion, engineOf } from '../gateway/preflight.js';
import { type Agreed, type Applied, agreedPath, appliedPath, readAgreed, readApplied } from '../records.js';
import { runStep } from './run-step.js';
import { chooseSaveFolder } from './save.js';
import type { SharedWork } from './shared-work.js';
import type { Step } from '../plan/step.js';
import { type Upload, confirmUpload } from '../upload/upload.js';
import type { Wanted } from '../wanted/wanted.js';
import { revive } from './revive.js';
import { baselineFolder } from '../work/baseline.js';
import { placeKey } from '../gateway/place.js';

/** Stops a rebuild that would trade a usable sandbox for an image that the gateway cannot get. */
function requireImageInReach(
  wanted: Wanted,
  { live, applied }: Observed,
  gateway: Gateway,
  flags: SetupChoices,
  ui: Ui,
): void {
  const { image } = wanted;
  if (live && !flags.recreate && !isLeftover(live.sandbox, applied)) return;
  if (!gateway.remote || image.reference !== image.build?.tag) return;
  const problem = `The gateway is on another machine, which may not have the local image ${image.reference}.`;
  const fix = 'Add --push REPOSITORY, with a repository that it can pull from.';
  if (live && isUsable(live.sandbox) && !hasWantedImage(wanted, live.sandbox))
    throw new Failure(problem, fix);
  ui.warn(`${problem} ${fix}`);
}

/** An agent's or an own host's secret has to be at hand only until the sandbox has it. */
function requireLogin({ agent, options, providers }: Wanted, { live, fingerprints }: Observed): void {
  const lacking = providers.find(
    ({ name, variable }) => !(variable in fingerprints) && !live?.attached.includes(name),
  );
  if (!lacking) return;
  if (lacking.variable !== agent?.access.secretVariable)
    throw new UsageError(
      `${lacking.variable} is not set, and a host of guardrails.yaml needs it.`,
      'Set it in your shell or in .env.',
    );
  if (!options.agentLogin) throw missingLogin(agent);
  throw new UsageError(
    `${agent.title} signs in with ${agent.login.env}, which is not set.`,
    `Set it in your shell. --agent ${agent.name} looks for its other logins too, and --no-agent leaves it out.`,
  );
}

async function agree(change: Change, ui: Ui): Promise<Agreed> {
  const { instance, wanted, flags, agreed: last, live } = change;
  const { name, options, access, policy } = wanted;
  const [difference, questions] = [liveDifference(change), needsConsent(change)];
  if (difference.length > 0) ui.show(`The policy of ${name} changes:`, difference);
  if (questions.length > 0) {
    ui.show('No flag of this run asks for this, and project files are not trusted:', questions);
    await requireConsent(ui, `Apply this to ${name}?`, flags.yes);
  }
  const { projectDirectory } = instance;
  const agreed: Agreed = {
    version: 1,
    ...{ projectDirectory, name, instance: instance.name, options },
    ...{ input: access.input, policy: policy.text, edited: policy.edited },
  };
  const replaces = live && last && (last.replaces ?? { level: last.input.level, edited: last.edited });
  writeRecord<Agreed>(agreedPath(projectDirectory, name), { ...agreed, replaces });
  rememberTeamLimits(instance);
  return agreed;
}

/** Brings the gateway to what was generated, and gives the steps that it took. */
export async function apply(
  instance: Instance,
  generated: Generated & { upload?: Upload },
  flags: SetupChoices,
  shared: SharedWork,
  ui: Ui,
): Promise<Step[]> {
  const { wanted, folder, upload } = generated;
  const { name, options } = wanted;
  const secrets = secretsOf(instance, wanted.agent);
  const client = new OpenShell(options, secrets);
  await shared.once(['version'], () => checkVersion(client));
  const gateway = await shared.once(['gateway', placeKey(options)], () => checkGateway(client));
  requireLocalGateway(wanted, gateway);
  const sharesImages = !gateway.remote && !options.push;
  const engine = sharesImages ? await shared.once(['engine', gateway.id], () => engineOf(client)) : 'docker';
  if (wanted.image.build) await shared.once([engine], () => checkEngine(engine, secrets));

  const owner = ownerLabels(instance.settings);
  const applied = readApplied(gateway.id, name);
  const log = await claimLog({ project: instance.projectDirectory, name });
  const baseline = baselineFolder(gateway.id, name);
  const runner = {
    client,
    log,
    secrets,
    ui,
    yes: flags.yes,
    upload: upload && { ...upload, name, baseline },
  };
  const look = (): Promise<Observed> =>
    observe(wanted, { client, owner, applied, secrets, engine, shared, ui });
  let observed = await look();
  const found = observed.live?.sandbox;
  const isWorthReviving =
    found && !isUsable(found) && !isLeftover(found, applied) && (!flags.recreate || flags.save);
  const revival = isWorthReviving
    ? await recordWork(log, 'setup openshell', { phase: found.phase, steps: [`start-sandbox ${name}`] }, () =>
        revive(found, runner),
      )
    : [];
  if (isWorthReviving) observed = await look();
  const { live } = observed;
  requireImageInReach(wanted, observed, gateway, flags, ui);
  requireLogin(wanted, observed);
  if (live && isUsable(live.sandbox) && !live.policy)
    ui.warn(`The policy that ${name} has now cannot be read, so it is replaced without a comparison.`);
  const agreed = await agree(
    { instance, flags, wanted, live, applied, agreed: readAgreed(instance.projectDirectory, name) },
    ui,
  );
  const inUse = live && !isLeftover(live.sandbox, applied) ? live.sandbox : undefined;
  const saveTo = await chooseSaveFolder(inUse, flags, ui);
  const uploads =
    upload?.stamp &&
    (!inUse ||
      flags.recreate ||
      (await confirmUpload(upload, inUse, {
        client,
        ui,
        last: applied.project,
        baseline,
        yes: flags.yes,
      })));

  const steps = plan(wanted, observed, {
    folder,
    owner,
    recreate: flags.recreate,
    saveTo,
    upload: uploads ? upload.stamp : undefined,
  });
  const note = (facts?: Partial<Applied>): void =>
    facts && writeRecord(appliedPath(gateway.id, name), Object.assign(applied, facts));
  await recordApply(log, wanted, steps, async () => {
    for (const step of steps) {
      const run = (): Promise<void> => runStep(step, runner);
      requireUnchanged(generated.directory, generated.files);
      note(step.before);
      const key = [step.kind, step.subject, step.sharedBy === 'gateway' ? gateway.id : undefined];
      await (step.sharedBy ? shared.once(key, run) : run());
      note(step.after);
    }
    note({ unfinished: undefined, policy: wanted.policy.text, projectDirectory: instance.projectDirectory });
    writeRecord(agreedPath(instance.projectDirectory, name), agreed);
  });

  const detached = steps.flatMap(({ kind, subject }) => (kind === 'detach-provider' ? subject : []));
  const stale =
    live && !steps.some(({ kind }) => kind === 'create-sandbox')
      ? needsRebuild(
          wanted,
          { ...live, attached: live.attached.filter((each) => !detached.includes(each)) },
          applied,
        )
      : [];
  if (stale.length > 0) {
    ui.warn(
      `A running sandbox cannot take a change of ${stale.map(({ what }) => what).join('; ')}. To rebuild ${name}, add --recreate.`,
    );
  }
  return [...revival, ...steps];
}
