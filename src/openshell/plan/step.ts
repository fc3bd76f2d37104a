// A command that changes something, as data.
import type { Program } from '../gateway/programs.js';
import type { Applied } from '../records.js';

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
