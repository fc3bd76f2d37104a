// Getting a consent: from a flag, from the terminal, or later, by a command that we print.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Failure, UsageError } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { sha256 } from '../../base/host/records.js';
import { cachePath, privateFolder } from '../../base/host/state.js';
import { shellCommand } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import { flagsOf } from '../request/grants.js';
import { type MCPManifest, origins } from '../request/manifest.js';
import type { ServerRequest } from '../request/request.js';
import { askOnTerminal } from './terminal.js';

/** A manifest that was built in code is saved, unless its relative paths would then mean other files. */
function fileOf(manifest: MCPManifest): string | undefined {
  const own = origins.get(manifest)?.file;
  if (own !== undefined || manifest.command?.some((word) => !isAbsolute(word) && existsSync(word)))
    return own;
  const json = `${JSON.stringify(manifest, null, 2)}\n`;
  const file = join(privateFolder(cachePath('manifests')), `${sha256(json).slice(0, 12)}.json`);
  writeAtomic(file, json);
  return file;
}

/** The command that gives this consent from any folder, and in any shell. */
function grantCommand(request: ServerRequest): string | undefined {
  const { manifest, grants, runtime, image, pinTools, hideSecretFiles, xdg = [] } = request;
  const { words = [fileOf(manifest) ?? []].flat(), programArgs = [] } = origins.get(manifest)?.target ?? {};
  if (words.length === 0) return undefined;
  const toggle = (flag: string, isOn?: boolean): string[] =>
    isOn === undefined ? [] : [`--${isOn ? '' : 'no-'}${flag}`];
  return shellCommand([
    ...['b2c', 'mcp', 'run', ...words],
    ...flagsOf(grants).flatMap(({ flag, value }) => [`--${flag}`, value]),
    ...(runtime === 'docker' ? ['--runtime', runtime] : []),
    ...(image ? ['--image', image] : []),
    ...xdg.flatMap((setting) => ['--xdg', setting]),
    ...toggle('pin-tools', pinTools),
    ...toggle('hide-secret-files', hideSecretFiles),
    ...['--prepare', '--yes', ...(programArgs.length > 0 ? ['--', ...programArgs] : [])],
  ]);
}

/** Servers that start together must not ask at the same time. */
let lastQuestion: Promise<unknown> = Promise.resolve();

/** Shows the lines, and rejects unless the user consents. */
export async function obtainConsent(
  request: ServerRequest,
  lines: string[],
  ui: Pick<Ui, 'show'>,
): Promise<void> {
  const heading = `MCP server ${request.manifest.name}`;
  if (request.yes) return ui.show(heading, lines);
  const asked = lastQuestion.then(() =>
    askOnTerminal([heading, ...lines.map((line) => `  ${line}`)], 'Allow?'),
  );
  lastQuestion = asked.catch(() => undefined);
  const answer = await asked;
  if (answer) return;
  if (answer === false) throw new Failure('You did not consent, so the server was not started.');
  ui.show(heading, lines);
  const command = grantCommand(request);
  throw new UsageError(
    `${request.manifest.name} needs your consent, and there is no terminal to ask on.`,
    command
      ? `If you agree, run this once:\n${command}`
      : 'If you agree, run this program once in a terminal, or pass `yes: true`.',
  );
}
