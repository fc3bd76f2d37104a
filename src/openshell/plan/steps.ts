// The steps that `openshell` takes.
import { join } from 'node:path';
import type { SandboxAgent } from '../wanted/agent.js';
import { type Sandbox, openshellCommand } from '../gateway/client.js';
import { POLICY_FILE } from '../files/folder.js';
import type { Labels } from '../gateway/labels.js';
import type { Engine } from '../gateway/programs.js';
import { type Provider, profileFile } from '../files/providers.js';
import {
  CLI_FILES_INSIDE,
  HOME_INSIDE,
  INSTANCE_FILE,
  PROJECT_INSIDE,
  type Wanted,
} from '../wanted/wanted.js';
import type { Place } from '../gateway/place.js';
import { DRAFT, PROJECT_COPY, type Step } from './step.js';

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

  private upload(
    kind: Step['kind'],
    what: string,
    local: string,
    inside: string,
    more?: Partial<Step>,
  ): Step {
    const args = ['sandbox', 'upload', this.name, local, inside, '--no-git-ignore'];
    return this.step(kind, inside, `Uploading ${what}`, args, more);
  }

  uploadInstance(digest: string): Step {
    const [local, inside] = [join(this.folder, INSTANCE_FILE), `${CLI_FILES_INSIDE}/dw.json`];
    return this.upload('upload', 'a dw.json without secrets', local, inside, {
      before: { dwJson: undefined },
      after: { dwJson: digest },
    });
  }

  uploadNpmrc(): Step {
    return this.upload('upload', "npm's settings", join(this.folder, 'npmrc'), `${CLI_FILES_INSIDE}/npmrc`);
  }

  uploadSafety(digest: string): Step {
    const [local, inside] = [join(this.folder, 'safety.json'), `${CLI_FILES_INSIDE}/safety.json`];
    return this.upload('upload', 'safety.json', local, inside, {
      before: { safety: undefined },
      after: { safety: digest },
    });
  }

  /** A sandbox of release 0.1.0 has no variable that names the dw.json, so it becomes the CLI's default file. */
  uploadDefaultConfig(): Step {
    const inside = `${HOME_INSIDE}/.config/b2c/settings.json`;
    return this.upload('upload', 'the settings of the B2C CLI', DRAFT, inside, {
      draft: JSON.stringify({ defaultConfigPath: `${CLI_FILES_INSIDE}/dw.json` }),
    });
  }

  uploadSettings({ title, settings }: SandboxAgent, digest: string): Step[] {
    return settings.map(({ file, path }, index) => {
      const [local, inside] = [join(this.folder, file), `${HOME_INSIDE}/${path}`];
      return this.upload('upload-settings', `the settings of ${title}`, local, inside, {
        after: { agentSettings: index === settings.length - 1 ? digest : undefined },
      });
    });
  }

  uploadProject(stamp: string): Step {
    return this.upload('upload-project', `the project to ${PROJECT_INSIDE}`, PROJECT_COPY, HOME_INSIDE, {
      subject: PROJECT_INSIDE,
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
