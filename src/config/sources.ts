import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessThrown } from '../base/errors.js';
import { type DwJson, entriesOf, readDwJson } from './dw-json.js';
import { KEY_FILES, type Layer, SECRETS, namesOf } from './fields.js';
import type { InstanceOptions } from './types.js';
import { allMrtKeyFiles, globalDwJson, readMrtKey, sessionFile, userConfigFile } from './user-files.js';
import { path } from './values.js';
import {
  type Variables,
  existingPath,
  flag,
  projectDirectoryOf,
  readVariables,
  secretsInVariables,
} from './variables.js';
import { hideFromDebug } from '../base/debug.js';
import { distrustProject } from '../base/host/programs.js';
import { memoize } from '../base/memoize.js';
import { loadGuardrails } from './guardrails/load.js';
import type { Guardrails } from './guardrails/types.js';

/** Where this run's configuration is. */
export interface Sources {
  projectDirectory: string;
  variables: Variables;
  /** The project's dw.json, whether it exists or not. */
  dwJson: string;
  /** The MRT key file, if a flag or variable names one. */
  credentialsFile?: string;
  /** Reads each file once, however many instances are loaded from it. */
  readDwJson: (file: string) => DwJson;
  readGuardrails: (project: string) => Guardrails;
}

export function findSources(options: InstanceOptions): Sources {
  const projectDirectory = projectDirectoryOf(options);
  distrustProject(projectDirectory);
  const variables = readVariables(options, projectDirectory);
  const config = flag(options, 'config') ?? variables.get('SFCC_CONFIG');
  const credentials = flag(options, 'credentialsFile') ?? variables.get('MRT_CREDENTIALS_FILE');
  return {
    projectDirectory,
    variables,
    dwJson: config ? existingPath(config) : join(projectDirectory, 'dw.json'),
    credentialsFile: credentials && existingPath(credentials),
    readDwJson: memoize((file: string) => readDwJson(file, projectDirectory)),
    readGuardrails: memoize(loadGuardrails),
  };
}

/** The project's dw.json, then the global one. Each is read only when the caller gets that far. */
export function* dwJsonFiles({ dwJson, readDwJson }: Sources): Generator<DwJson> {
  if (existsSync(dwJson)) yield readDwJson(dwJson);
  const fallback = globalDwJson();
  if (fallback && fallback !== dwJson && existsSync(fallback)) yield readDwJson(fallback);
}

/** A fault in a source that this run does not use must not stop it. */
function ifReadable<T>(read: () => T[]): T[] {
  return unlessThrown(read) ?? [];
}

/** The files and secrets of all sources, in use or not: a sandbox for one instance must not learn another's. */
export function privateParts(
  sources: Sources,
  used: { layer: Layer; safetyFile: string },
): { privateFiles: string[]; knownSecrets: string[] } {
  const { projectDirectory, variables, dwJson, credentialsFile } = sources;
  const usual = join(projectDirectory, 'dw.json');
  const dwJsons = [...new Set([dwJson, usual, ...ifReadable(() => [globalDwJson() ?? usual])])];
  const mrtFiles = [...allMrtKeyFiles(), ...(credentialsFile ? [credentialsFile] : [])];
  const entries = dwJsons.flatMap((file) => ifReadable(() => entriesOf([sources.readDwJson(file)])));
  const layers = [
    used.layer,
    ...entries.map(({ layer }) => layer),
    ...mrtFiles.flatMap((file) => ifReadable(() => [readMrtKey(file)])),
  ];
  const keyFiles = layers.flatMap((layer) => namesOf(KEY_FILES).flatMap((name) => layer[name] ?? []));
  const files = [
    ...dwJsons,
    ...(variables.file ? [variables.file] : []),
    join(projectDirectory, '.env'),
    ...mrtFiles,
    ...keyFiles.flatMap((found) => ifReadable(() => [path(found)])),
    ...[userConfigFile('settings.json'), userConfigFile('safety.json'), sessionFile(), used.safetyFile],
  ];
  const secrets = [
    ...layers.flatMap((layer) => namesOf(SECRETS).map((name) => layer[name]?.value)),
    ...secretsInVariables(variables),
  ];
  const texts = secrets.flatMap((value) => (typeof value === 'number' ? String(value) : value));
  const knownSecrets = [...new Set(texts)].filter(
    (value): value is string => typeof value === 'string' && value !== '',
  );
  hideFromDebug(knownSecrets);
  return { privateFiles: [...new Set(files)].filter(isFile), knownSecrets };
}

function isFile(file: string): boolean {
  return unlessThrown(() => statSync(file))?.isDirectory() === false;
}
