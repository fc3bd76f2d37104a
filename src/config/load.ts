import { existsSync } from 'node:fs';
import { UsageError, unlessThrown } from '../base/errors.js';
import {
  type DwJson,
  type Entry,
  choiceWarnings,
  chooseEntry,
  entriesOf,
  fieldsOf,
  fileSettingsOf,
  isNamed,
  namesIn,
  unknownInstance,
} from './dw-json.js';
import { declaredSecrets, loadDeclared } from './declared/load.js';
import { KEY_FILES, type Layer, PREFERENCES, SECRETS, SETTINGS, valueOf, valuesOf } from './fields.js';
import { misspeltKeys } from './keys.js';
import { disagree, merge, namesOfInstance, secretWarnings, withDerived } from './merge.js';
import { hostsFrom, readPackageJson } from './package-json.js';
import { loadSafety, refuseMisspeltSafety, safetyFileOf } from './safety/mode.js';
import { type Sources, dwJsonFiles, findSources, privateParts } from './sources.js';
import type { Instance, InstanceOptions } from './types.js';
import { mrtKeyFile, readMrtKey } from './user-files.js';
import { isSet, text } from './values.js';
import { flag, overridesOf, storefrontNextLayer } from './variables.js';
import { unreadSettings } from './unread.js';

/** The entry of the first dw.json that has one. Without a server from elsewhere, finding none is a fault. */
function findEntry(
  sources: Sources,
  name: string | undefined,
  overrides: Layer,
  warnings: string[],
): Entry | undefined {
  const seen: DwJson[] = [];
  for (const file of dwJsonFiles(sources)) {
    const entry = chooseEntry(file, name);
    // A root may have been passed over only because its keys are misspelt.
    const closest = entry ?? file.root;
    refuseMisspeltSafety(closest);
    warnings.push(...misspeltKeys(closest.json, closest.prefix));
    if (entry) {
      warnings.push(...choiceWarnings(file, entry, name));
      return entry;
    }
    if (file.configs.length === 0 && isSet(file.root.json.safety))
      warnings.push(`${file.root.prefix}safety is not used, because "active" is false.`);
    seen.push(file);
  }
  if (name !== undefined && seen.length > 0) throw unknownInstance(name, seen);
  if (name !== undefined && !overrides.hostname) {
    throw new UsageError(
      `There is no instance "${name}", because ${sources.dwJson} does not exist.`,
      'Run this in your project, or name the file with --config.',
    );
  }
  const [first] = seen;
  if (!first || namesIn(seen).length === 0) return undefined;
  const fault = `${first.root.file} has no active instance.`;
  const fix = `Choose one with --instance: ${namesIn(seen).join(', ')}.`;
  if (!overrides.hostname) throw new UsageError(fault, fix);
  warnings.push(`${fault} Nothing in it is used, not even a safety setting. ${fix}`);
  return undefined;
}

/** An entry's secrets are for its own hostname: with another one, all of the entry goes. */
function unlessForeign(entry: Entry | undefined, overrides: Layer, warnings: string[]): Entry | undefined {
  if (!entry || !disagree(overrides, entry.layer, 'hostname')) return entry;
  const given = valueOf(overrides, 'hostname');
  const own = valueOf(entry.layer, 'hostname');
  const safety = isSet(entry.json.safety) ? ', not even its safety settings' : '';
  warnings.push(
    `${overrides.hostname?.where} is ${given}, but the entry in ${entry.file} is for ${own}. Nothing of that entry is used${safety}.`,
  );
  return undefined;
}

/** A fault in an entry that this run does not use must not stop it. */
function namesOfEntries(sources: Sources): string[] {
  const entries = unlessThrown(() => entriesOf([...dwJsonFiles(sources)])) ?? [];
  return entries.flatMap(
    ({ layer }) => unlessThrown(() => namesOfInstance(withDerived(valuesOf(layer, SETTINGS), []), {})) ?? [],
  );
}

function mrtKeyLayer({ credentialsFile }: Sources, stronger: Layer, warnings: string[]): Layer {
  if (stronger.mrtApiKey) return {};
  const file = credentialsFile ?? mrtKeyFile(valueOf(stronger, 'mrtOrigin'));
  if (!existsSync(file) && existsSync(mrtKeyFile()))
    warnings.push(
      `${mrtKeyFile()} is not used: with ${stronger.mrtOrigin?.where} set, the key file is ${file}.`,
    );
  return readMrtKey(file);
}

/** Reads what the official B2C CLI reads, with its precedence. A fault throws a `UsageError` that shows no secret. */
export function loadInstance(options: InstanceOptions = {}, sources = findSources(options)): Instance {
  const warnings: string[] = [];
  const { projectDirectory, variables } = sources;
  const overrides = overridesOf(options, variables);
  const asked = flag(options, 'instance') ?? variables.get('SFCC_INSTANCE');
  const name = asked && text(asked);
  const entry = unlessForeign(findEntry(sources, name, overrides, warnings), overrides, warnings);
  const dwJson = entry ? fieldsOf(entry) : {};
  const mrtKey = mrtKeyLayer(sources, { ...dwJson, ...overrides }, warnings);
  const packageJson = readPackageJson(projectDirectory, warnings);
  const layer = merge(overrides, [dwJson, mrtKey, storefrontNextLayer(variables), packageJson], warnings);
  warnings.push(...secretWarnings(layer));

  const settings = withDerived(valuesOf(layer, SETTINGS), warnings);
  const guardrails = sources.readGuardrails(projectDirectory);
  warnings.push(...guardrails.warnings);
  const safetyFile = safetyFileOf(variables, warnings);
  const { privateFiles, knownSecrets } = privateParts(sources, { layer, safetyFile });
  const declared = loadDeclared(guardrails.files, { variables, knownSecrets }, warnings);
  warnings.push(...unreadSettings(sources, entry, safetyFile));
  return {
    name: name === undefined || isNamed(entry, name) ? entry?.name : name,
    projectDirectory,
    settings,
    guardrails,
    declared,
    knownAs: namesOfInstance(settings, dwJson),
    othersKnownAs: guardrails.files[0]?.owner === 'team' ? namesOfEntries(sources) : [],
    preferences: valuesOf(layer, PREFERENCES),
    fileSettings: entry ? fileSettingsOf(entry) : {},
    secrets: valuesOf(layer, SECRETS),
    keyFiles: valuesOf(layer, KEY_FILES),
    safety: loadSafety({ entry, file: safetyFile, variables }, warnings),
    privateFiles,
    knownSecrets: [...knownSecrets, ...declaredSecrets(declared)],
    packageJsonHosts: hostsFrom(packageJson, layer),
    warnings,
  };
}

/** The names that `--instance` can choose, in the order of the files. */
export function listInstanceNames(options: InstanceOptions = {}, sources = findSources(options)): string[] {
  return namesIn([...dwJsonFiles(sources)]);
}
