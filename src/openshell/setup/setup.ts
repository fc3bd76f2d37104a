import { sandboxName } from '../../config/sandbox-name.js';
import type { Instance } from '../../config/types.js';
import type { Ui } from '../../base/ui.js';
import { type Generated, generate } from '../files/generate.js';
import { ownerLabels } from '../gateway/labels.js';
import type { SetupChoices } from '../wanted/options.js';
import { EMPTY_GATEWAY, plan } from '../plan/plan.js';
import { SharedWork } from '../apply/shared-work.js';
import type { Step } from '../plan/step.js';
import type { Upload } from '../upload/upload.js';

export interface Setup extends Generated {
  /** The steps that were taken or, in a dry run, those that an empty gateway needs. */
  steps: Step[];
  upload?: Upload;
  warnings: string[];
}

/** Generates a sandbox's folder and, unless it is a dry run, applies it. */
export async function setUp(
  instance: Instance,
  flags: SetupChoices,
  terminal: Ui,
  shared = new SharedWork(),
): Promise<Setup> {
  const name = sandboxName(instance, flags.name);
  const warnings: string[] = [];
  const ui: Ui = {
    ...terminal,
    warn(message) {
      if (!warnings.includes(message)) terminal.warn(message);
      warnings.push(message);
    },
  };
  const run = async (
    stepsFor: (generated: Generated & { upload?: Upload }) => Step[] | Promise<Step[]>,
  ): Promise<Setup> => {
    const generated = await generate(instance, name, flags);
    for (const warning of generated.wanted.warnings) ui.warn(warning);
    const upload = flags.upload
      ? await (await import('../upload/upload.js')).prepareUpload(instance, ui)
      : undefined;
    return {
      ...generated,
      upload,
      steps: await stepsFor({ ...generated, upload }),
      warnings: [...new Set(warnings)],
    };
  };

  if (flags.save) (await import('../apply/save.js')).requireSaveFolder(flags.save, instance.projectDirectory);
  if (flags.dryRun) {
    const owner = ownerLabels(instance.settings);
    return run(({ wanted, folder, upload }) =>
      plan(wanted, EMPTY_GATEWAY, { folder, owner, upload: upload?.stamp }),
    );
  }
  const [{ apply }, { withSandboxLock }] = await Promise.all([
    import('../apply/apply.js'),
    import('../apply/sandbox-lock.js'),
  ]);
  return withSandboxLock(name, ui, () => run((generated) => apply(instance, generated, flags, shared, ui)));
}
