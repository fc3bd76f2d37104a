import { join } from 'node:path';
import { openLog } from '../audit/log.js';
import { sandboxEnvironment } from '../config/sandbox-env.js';
import { isWithin } from '../base/host/paths.js';
import { sandboxFlags } from '../config/repeat-flags.js';
import { cliFiles, cliVariables } from '../sandbox/cli-files.js';
import { claimLog } from '../sandbox/logs.js';
import { type Ui, requireConsent } from '../base/ui.js';
import { createProxy } from '../proxy/proxy.js';
import { commandEnvironment, trustFiles, withPlaceholders } from './environment.js';
import { withHomeFiles } from '../confine/home-files.js';
import { homesFolder, privateHome } from './home.js';
import { rememberRun } from '../sandbox/last-run.js';
import type { EmbeddedChoices, RunPlan } from './plan.js';
import { MACOS_GAPS } from '../confine/requirements.js';
import { toolchainsFor } from './toolchains/toolchains.js';
import { plainDwJson } from './plain-dw-json.js';
import { runInProject } from './project/guarded-run.js';
import { workArea } from './project/work-area.js';

/** Runs a command in the embedded sandbox, and gives its exit code. */
export async function runAgent(
  command: readonly string[],
  plan: RunPlan,
  options: EmbeddedChoices,
  ui: Ui,
): Promise<number> {
  const { name, project, instance, policy, readable } = plan;
  const { level } = policy.input;
  for (const warning of plan.warnings) ui.warn(warning);
  if (plan.changes.length > 0) {
    ui.show("The project's files ask for more than you have agreed to:", plan.changes);
    await requireConsent(ui, 'Run with these changes?', options.yes);
  }

  const searchingArea = workArea(project, ui);
  const home = privateHome(project, name);
  const log = await openLog(await claimLog({ project, name }));
  const proxy = createProxy({
    sandbox: { name, project },
    policy,
    secrets: plan.secrets,
    key: await rememberRun(project, name, instance, policy.input, options),
    log,
    source: 'agent-run',
    upstream: plan.upstream,
    choices: { undo: options.undo, flags: sandboxFlags(options) },
    confirmSeconds: options.confirmTimeout,
    ui,
  });
  const { listener, certificate } = await proxy.listen();

  const area = await searchingArea;
  const cwd = isWithin(process.cwd(), project) ? process.cwd() : project;
  const tools = await toolchainsFor(command, { ...area, cwd, home });
  for (const warning of tools.warnings) ui.warn(warning);
  if (process.platform === 'darwin') ui.warn(MACOS_GAPS);
  const own = {
    ...tools.env,
    ...options.model?.environment,
    ...sandboxEnvironment(instance, level),
    ...withPlaceholders(instance.declared.env, proxy.placeholders),
    ...proxy.placeholders,
    HOME: home,
  };
  const shown = readable
    .filter((path) => !isWithin(path, area.root))
    .map((path) => ({ path, access: 'read' as const }));
  const running = runInProject(
    {
      command: withHomeFiles(command, { ...tools.homeFiles, ...options.model?.homeFiles }),
      cwd,
      env: (filesFolder) =>
        commandEnvironment(
          { passed: plan.passed, own: { ...own, ...cliVariables(filesFolder, instance) } },
          filesFolder,
        ),
      files: { ...trustFiles(certificate), ...cliFiles(instance, policy.input) },
      mounts: [...tools.mounts, ...shown, { path: home, access: 'delete' }],
      hidden: tools.hidden,
      proxy: listener,
      publish: options.publish,
      stdio: 'inherit',
    },
    {
      area,
      privateFiles: instance.privateFiles,
      privateFolders: [homesFolder()],
      readable,
      standIns: { [join(project, 'dw.json')]: plainDwJson(own) },
      secrets: [...instance.knownSecrets, ...Object.values(plan.secrets.values)],
    },
    ui,
  );
  let exitCode: number | undefined;
  try {
    exitCode = await running;
    return exitCode;
  } finally {
    await proxy
      .close()
      .then(() => log.close())
      .catch((error: Error) => ui.warn(error.message));
    proxy.showSummary({ unlessIdle: exitCode === undefined });
  }
}
