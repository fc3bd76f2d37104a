import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { UsageError } from '../base/errors.js';
import { readText } from '../base/host/files.js';
import { kebabCase } from '../base/text.js';
import { FIELDS, type Layer, SECRETS } from './fields.js';
import type { InstanceOptions } from './types.js';
import { type Found, isSet, path } from './values.js';

type Values = Record<string, string | undefined>;

/** The environment over .env. The two are never mixed into `process.env`, so a project cannot move HOME or our state. */
export interface Variables {
  get(...names: string[]): Found | undefined;
  /** The .env file that was read, and what it says. */
  file?: string;
  dotenv: Values;
  /** Its lines, trimmed. */
  lines: string[];
}

const STOREFRONT_NEXT = {
  slasClientId: 'PUBLIC__app__commerce__api__clientId',
  tenantId: 'PUBLIC__app__commerce__api__organizationId',
  shortCode: 'PUBLIC__app__commerce__api__shortCode',
  slasClientSecret: 'COMMERCE_API_SLAS_SECRET',
  siteId: 'PUBLIC__app__defaultSiteId',
} as const;

const SECRET_VARIABLES = [
  ...Object.values(SECRETS).flatMap((field) => field.variables),
  STOREFRONT_NEXT.slasClientSecret,
  'SFCC_OAUTH_USER_PASSWORD',
];

export function flag(options: InstanceOptions, ...names: string[]): Found | undefined {
  const given: Record<string, unknown> = { ...options };
  const name = names.find((candidate) => isSet(given[candidate]));
  return name === undefined ? undefined : { value: given[name], where: `--${kebabCase(name)}` };
}

function variables(dotenv: Values, file?: string, lines: string[] = []): Variables {
  const find = (name: string): Found =>
    file === undefined || name in process.env
      ? { value: process.env[name], where: name }
      : { value: dotenv[name], where: `${file}: ${name}`, folder: dirname(file) };
  return { file, dotenv, lines, get: (...names) => names.map(find).find((found) => isSet(found.value)) };
}

/** The path that a flag or variable names, which must exist. */
export function existingPath(found: Found): string {
  const named = path(found);
  if (existsSync(named)) return named;
  throw new UsageError(`${found.where} names ${named}, which does not exist.`, 'Correct the path.');
}

/** .env has no say here: a sandbox may write to the project, and must not choose what the next one sees. */
export function projectDirectoryOf(options: InstanceOptions): string {
  const found =
    flag(options, 'projectDirectory', 'workingDirectory') ??
    variables({}).get('SFCC_PROJECT_DIRECTORY', 'SFCC_WORKING_DIRECTORY');
  if (!found) return process.cwd();
  const folder = existingPath(found);
  if (statSync(folder).isDirectory()) return folder;
  throw new UsageError(
    `${found.where} names ${folder}, which is not a folder.`,
    "Give the project's folder.",
  );
}

/**
 * Node 20 takes an indent, or a line without `=`, for the start of the next name, so those go first.
 * A line with a quote stays, as it may end a value of several lines; if it ends none, it is cut off the next name.
 */
function parseDotenv(lines: string[], file: string): Values {
  const unread = lines.findIndex((line) => /^(export )?SFCC_SAFETY_\w+[:\s][^=]*$/.test(line));
  if (unread >= 0)
    throw new UsageError(
      `${file}, line ${unread + 1}: this Safety Mode setting has no =.`,
      'Write it as NAME=value.',
    );
  const kept = lines.filter((line) => /^[^#].*=/.test(line) || /^[^#]*["'`]/.test(line));
  const pairs = Object.entries(parseEnv(kept.join('\n')));
  return Object.fromEntries(pairs.map(([name, value]) => [name.replace(/.*\n(export )?/s, ''), value]));
}

export function readVariables(options: InstanceOptions, projectDirectory: string): Variables {
  const chosen = options.dotenvFile ?? process.env.SFCC_DOTENV_FILE;
  if (chosen === '') return variables({});
  const where = options.dotenvFile === undefined ? 'SFCC_DOTENV_FILE' : '--dotenv-file';
  const file = chosen ? existingPath({ value: chosen, where }) : join(projectDirectory, '.env');
  // A folder of that name is usually a Python environment.
  if (!chosen && !statSync(file, { throwIfNoEntry: false })?.isFile()) return variables({});
  const lines = readText(file)
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
  return variables(parseDotenv(lines, file), resolve(file), lines);
}

/** What flags, the environment and .env say, which goes over every file. */
export function overridesOf(options: InstanceOptions, from: Variables): Layer {
  const layer: Layer = {};
  for (const [name, { flags = [], variables }] of Object.entries(FIELDS)) {
    const found = flag(options, ...flags) ?? from.get(...variables);
    if (found) layer[name] = found;
  }
  return layer;
}

export function storefrontNextLayer(from: Variables): Layer {
  const found = Object.entries(STOREFRONT_NEXT).map(
    ([name, variable]) => [name, from.get(variable)] as const,
  );
  return Object.fromEntries(found.filter(([, value]) => value));
}

export function secretsInVariables({ dotenv }: Variables): unknown[] {
  return SECRET_VARIABLES.flatMap((name) => [process.env[name], dotenv[name]]);
}
