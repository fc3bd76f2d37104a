// Every command that changes something, as data.
import { join } from 'node:path';
import type { SandboxAgent } from '../wanted/agent.js';
import { type Sandbox, openshellCommand } from '../gateway/client.js';
import { POLICY_FILE } from '../files/folder.js';
import type { Labels } from '../gateway/labels.js';
import type { Engine, Program } from '../gateway/programs.js';
import { type Provider, profileFile } from '../files/providers.js';
import type { Applied } from '../records.js';
import {
  CLI_FILES_INSIDE,
  HOME_INSIDE,
  INSTANCE_FILE,
  PROJECT_INSIDE,
  type Wanted,
} from '../wanted/wanted.js';
import type { Place } from '../gateway/place.js';

export interface Step {
  kind:
    | 'build-image'
    | 'tag-image'
    | 'push-image'
    | 'pull-image'
    | 'import-profile'
    | 'update-profile'
    | 'create-provider'
    | 'update-provider'
    | 'delete-provider'
    | 'attach-provider'
    | 'detach-provider'
    | 'stop-sandbox'
    | 'start-sandbox'
    | 'set-policy'
    | 'sync-log'
    | 'delete-sandbox'
    | 'create-sandbox'
    | 'upload'
    | 'upload-settings'
    | 'upload-project'
    | 'download'
    | 'set-ocsf';
  /** The name of the image, profile, provider or sandbox, or the path that files go to. */
  subject: string;
  title: string;
  /** Unset for work that is no single command. */
  argv?: [Program, ...string[]];
  /** Set if the step serves all sandboxes on one Docker engine or one gateway, so that a run does it once. */
  sharedBy?: 'docker' | 'gateway';
  /** The variable of the secret that the command needs. */
  secret?: string;
  /** The content of a temporary file that the command reads in place of `DRAFT`. */
  draft?: string;
  /** The id of the one sandbox that the step is meant for. */
  sandboxId?: string;
  /** What to note in the record before the step starts, and once it has succeeded. */
  before?: Partial<Applied>;
  after?: Partial<Applied>;
}

export const DRAFT = '<draft>';
/** Stands for the temporary copy of the files that `--upload` selects. */
export const PROJECT_COPY = '<filtered copy>/project';

function imageStep(kind: Step['kind'], subject: string, title: string, argv: Step['argv']): Step {
  return { kind, subject, title, argv, sharedBy: 'docker' };
}

export function buildImage(engine: Engine, tag: string, folder: string): Step {
  const title = `Building the image ${tag}, which can take a few minutes`;
  return imageStep('build-image', tag, title, [engine, 'build', '-t', tag, folder]);
}

export function pullImage(engine: Engine, image: string): Step {
  return imageStep('pull-image', image, `Pulling ${image}`, [engine, 'pull', image]);
}

export function pushImage(tag: string, image: string): Step[] {
  return [
    imageStep('tag-image', image, `Tagging ${image}`, ['docker', 'tag', tag, image]),
    imageStep('push-image', image, `Pushing ${image}`, ['docker', 'push', image]),
  ];
}

/** Makes the steps for one sandbox on one gateway. `folder` is where the commands find the generated files. */
export class GatewaySteps {
  constructor(
    private readonly name: string,
    private readonly place: Place,
    private readonly folder = '.',
  ) {}

  private step(
    kind: Step['kind'],
    subject: string,
    title: string,
    args: string[],
    more?: Partial<Step>,
  ): Step {
    return { kind, subject, title, argv: openshellCommand(this.place, ...args), ...more };
  }

  importProfile(provider: Provider): Step {
    const args = ['profile', 'import', '--file', join(this.folder, profileFile(provider))];
    return this.step('import-profile', provider.profile, `Importing the profile ${provider.profile}`, args, {
      sharedBy: 'gateway',
    });
  }

  updateProfile({ profile }: Provider, draft: string): Step {
    const title = `Updating the profile ${profile}, which has endpoints or lacks our variable`;
    return this.step('update-profile', profile, title, ['profile', 'update', profile, '-f', DRAFT], {
      draft,
      sharedBy: 'gateway',
    });
  }

  storeSecret(how: 'create' | 'update', { name, profile, variable }: Provider, fingerprint?: string): Step {
    const target = how === 'create' ? ['--name', name, '--type', profile] : [name];
    const args = ['provider', how, ...target, '--credential', variable];
    return this.step(`${how}-provider`, name, `Storing ${variable} as the provider ${name}`, args, {
      secret: variable,
      before: { [`secret:${variable}`]: undefined },
      after: { [`secret:${variable}`]: fingerprint },
    });
  }

  deleteProvider(provider: string): Step {
    return this.step('delete-provider', provider, `Removing the provider ${provider}`, [
      'provider',
      'delete',
      provider,
    ]);
  }

  /** `--wait` would fail here: the gateway withholds the secret until the policy binds it, which comes next. */
  attachProvider({ name }: Provider): Step {
    const args = ['sandbox', 'provider', 'attach', this.name, name];
    return this.step('attach-provider', name, `Attaching the provider ${name}`, args);
  }

  detachProvider({ name, variable }: Provider): Step {
    const args = ['sandbox', 'provider', 'detach', this.name, name];
    return this.step('detach-provider', name, `Detaching the provider ${name}`, args, {
      before: { [`secret:${variable}`]: undefined },
    });
  }

  stop(): Step {
    return this.step('stop-sandbox', this.name, `Stopping ${this.name}`, ['sandbox', 'stop', this.name]);
  }

  start(): Step {
    return this.step('start-sandbox', this.name, `Starting ${this.name}`, ['sandbox', 'start', this.name]);
  }

  setPolicy(text: string, draft?: string): Step {
    const args = [
      'policy',
      'set',
      this.name,
      '--policy',
      draft ? DRAFT : join(this.folder, POLICY_FILE),
      '--wait',
    ];
    return this.step('set-policy', this.name, `Setting the policy of ${this.name}`, args, {
      draft,
      after: { policy: text },
    });
  }

  syncLog(): Step {
    return { kind: 'sync-log', subject: this.name, title: `Saving the log of ${this.name} to the audit log` };
  }

  deleteSandbox({ id }: Sandbox): Step {
    const title = `Deleting the sandbox ${this.name}`;
    return this.step('delete-sandbox', this.name, title, ['sandbox', 'delete', this.name], { sandboxId: id });
  }

  createSandbox({ image, providers, env, policy }: Wanted, labels: Labels, engine: Engine): Step {
    // Podman files what it builds under this name.
    const from = engine === 'podman' && image.build ? `localhost/${image.reference}` : image.reference;
    const pairs = (flag: string, values: Labels): string[] =>
      Object.entries(values).flatMap(([key, value]) => [flag, `${key}=${value}`]);
    const args = [
      ...['sandbox', 'create', '--name', this.name, '--from', from],
      ...['--policy', join(this.folder, POLICY_FILE)],
      ...providers.flatMap(({ name }) => ['--provider', name]),
      ...pairs('--env', env),
      ...pairs('--label', labels),
      ...['--no-auto-providers', '--detach'],
    ];
    return this.step('create-sandbox', this.name, `Creating the sandbox ${this.name}`, args, {
      before: {
        unfinished: true,
        policy: policy.text,
        env,
        safety: undefined,
        dwJson: undefined,
        ocsf: undefined,
        agentSettings: undefined,
        project: undefined,
      },
      after: { unfinished: undefined },
    });
  }

  private uploading(local: string, inside: string): string[] {
    return ['sandbox', 'upload', this.name, local, inside, '--no-git-ignore'];
  }

  uploadInstance(digest: string): Step {
    const inside = `${CLI_FILES_INSIDE}/dw.json`;
    return this.step(
      'upload',
      inside,
      'Uploading a dw.json without secrets',
      this.uploading(join(this.folder, INSTANCE_FILE), inside),
      {
        before: { dwJson: undefined },
        after: { dwJson: digest },
      },
    );
  }

  uploadNpmrc(): Step {
    const inside = `${CLI_FILES_INSIDE}/npmrc`;
    return this.step(
      'upload',
      inside,
      "Uploading npm's settings",
      this.uploading(join(this.folder, 'npmrc'), inside),
    );
  }

  uploadSafety(digest: string): Step {
    const inside = `${CLI_FILES_INSIDE}/safety.json`;
    return this.step(
      'upload',
      inside,
      'Uploading safety.json',
      this.uploading(join(this.folder, 'safety.json'), inside),
      {
        before: { safety: undefined },
        after: { safety: digest },
      },
    );
  }

  /** A sandbox of release 0.1.0 has no variable that names the dw.json, so it becomes the CLI's default file. */
  uploadDefaultConfig(): Step {
    const inside = `${HOME_INSIDE}/.config/b2c/settings.json`;
    return this.step(
      'upload',
      inside,
      'Uploading the settings of the B2C CLI',
      this.uploading(DRAFT, inside),
      {
        draft: JSON.stringify({ defaultConfigPath: `${CLI_FILES_INSIDE}/dw.json` }),
      },
    );
  }

  uploadSettings({ title, settings }: SandboxAgent, digest: string): Step[] {
    return settings.map(({ file, path }, index) => {
      const inside = `${HOME_INSIDE}/${path}`;
      const args = this.uploading(join(this.folder, file), inside);
      return this.step('upload-settings', inside, `Uploading the settings of ${title}`, args, {
        after: { agentSettings: index === settings.length - 1 ? digest : undefined },
      });
    });
  }

  uploadProject(stamp: string): Step {
    const args = this.uploading(PROJECT_COPY, HOME_INSIDE);
    return this.step('upload-project', PROJECT_INSIDE, `Uploading the project to ${PROJECT_INSIDE}`, args, {
      before: { project: undefined },
      after: { project: stamp },
    });
  }

  download(folder: string): Step {
    const args = ['sandbox', 'download', this.name, HOME_INSIDE, folder];
    return this.step('download', folder, `Saving the files of ${this.name} to ${folder}`, args);
  }

  setOcsf(on: boolean): Step {
    const args = ['settings', 'set', this.name, '--key', 'ocsf_json_enabled', '--value', String(on)];
    return this.step('set-ocsf', this.name, `Turning OCSF export ${on ? 'on' : 'off'}`, args, {
      after: { ocsf: on },
    });
  }
}
