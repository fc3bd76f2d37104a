import { openLog } from '../audit/log.js';
import { requestRecorder } from '../audit/requests.js';
import { sandboxEnvironment } from '../config/sandbox-env.js';
import { isWithin } from '../base/host/paths.js';
import { safetyFile } from '../policy/safety-file.js';
import { claimLog } from '../sandbox/logs.js';
import { count } from '../base/text.js';
import { type Ui, requireConsent } from '../base/ui.js';
import { CONFIRM_SECONDS } from '../proxy/approvals.js';
import { confirmer } from '../proxy/stages/confirm.js';
import { commandEnvironment } from './environment.js';
import { homesFolder, privateHome, withHomeFiles } from './home.js';
import { rememberRun } from '../sandbox/last-run.js';
import { type RunOptions, planRun } from './plan.js';
import { hostPrograms } from '../confine/programs.js';
import { runInProject } from './project/guarded-run.js';
import { protectionOf } from './project/protection.js';
import { createAuthority } from '../proxy/listener/authority.js';
import { gate } from '../proxy/gate.js';
import { terminatingProxy } from '../proxy/listener/terminating-proxy.js';
import { Upstream } from '../proxy/upstream.js';
import { Credentials } from '../proxy/secrets/credentials.js';
import { Sealer } from '../proxy/secrets/seal.js';
import { Tally } from '../proxy/tally.js';

/** Runs a command in the embedded sandbox, and gives its exit code. */
export async function runAgent(command: readonly string[], options: RunOptions, ui: Ui): Promise<number> {
  const plan = planRun(options);
  const { name, project, instance, policy, readable } = plan;
  const { level } = policy.input;
  for (const warning of plan.warnings) ui.warn(warning);
  if (plan.changes.length > 0) {
    ui.show("The project's files ask for more than you have agreed to:", plan.changes);
    await requireConsent(ui, 'Run with these changes?', options.yes);
  }

  const home = privateHome(project, name);
  const log = await openLog(await claimLog({ project, name }));
  const protection = protectionOf(project, {
    privateFiles: instance.privateFiles,
    privateFolders: [homesFolder()],
    readable,
  });
  const [key, authority] = await Promise.all([
    rememberRun(project, name, instance, policy.input),
    createAuthority(),
  ]);
  const credentials = new Credentials(policy, plan.secrets, new Sealer(key));
  const recorder = requestRecorder(log, {
    source: 'agent-run',
    actor: name,
    secrets: [...Object.values(plan.secrets.values), ...Object.values(credentials.placeholders)],
  });
  const tally = new Tally();
  const handler = gate({
    policy,
    credentials,
    recorder,
    upstream: new Upstream(plan.upstream),
    confirm: confirmer({ sandbox: name, project, seconds: options.confirmTimeout ?? CONFIRM_SECONDS }, ui),
    onDecision: (event) => tally.add(event),
  });

  const cwd = isWithin(process.cwd(), project) ? process.cwd() : project;
  const programs = hostPrograms(command, { cwd, writable: [project, home] });
  const own = {
    ...options.model?.environment,
    ...sandboxEnvironment(instance, level),
    ...credentials.placeholders,
    HOME: home,
    PATH: programs.path,
  };
  const shown = readable
    .filter((path) => !isWithin(path, project))
    .map((path) => ({ path, access: 'read' as const }));
  const running = runInProject(
    {
      command: withHomeFiles(command, options.model?.homeFiles),
      cwd,
      env: (filesFolder) => commandEnvironment({ passed: plan.passed, own }, filesFolder),
      files: { 'ca.pem': authority.certificate, 'safety.json': safetyFile(policy, { hostConfirms: true }) },
      mounts: [...programs.mounts, ...shown, { path: home, access: 'delete' }],
      proxy: terminatingProxy(policy.addresses, authority, handler),
      stdio: 'inherit',
    },
    protection,
    ui,
  );
  let exitCode: number | undefined;
  try {
    exitCode = await running;
    return exitCode;
  } finally {
    await handler.idle();
    await recorder
      .close()
      .then(() => log.close())
      .catch((error: Error) => ui.warn(error.message));
    const { hits } = credentials.redactor;
    if (hits > 0)
      ui.warn(`Responses held a secret or token ${count(hits, 'time')}. The command saw stars in its place.`);
    const { heading, lines } = tally.summary(name, level);
    if (exitCode !== undefined || tally.total > 0) ui.show(heading, lines);
  }
}
