import { UsageError } from '../base/errors.js';
import { readJsonObject } from '../base/host/files.js';
import { type JsonObject, isObject } from '../base/json.js';
import { nearest } from '../base/suggest.js';
import type { Layer } from './fields.js';
import { camelCase, layerOf } from './keys.js';
import { isOn, isSet, text } from './values.js';

/** The root of a dw.json, or one item of its `configs`. */
export interface Entry {
  file: string;
  /** Leads up to a key's name in a message, as in `/shop/dw.json: configs[1].` */
  prefix: string;
  name?: string;
  json: JsonObject;
  layer: Layer;
}

export interface DwJson {
  root: Entry;
  configs: Entry[];
}

/** `folder` is where the relative paths of key files start. */
export function readDwJson(file: string, folder: string): DwJson {
  const entry = (json: JsonObject, prefix: string): Entry => ({
    file,
    prefix,
    name: isSet(json.name) ? text({ value: json.name, where: `${prefix}name` }) : undefined,
    json,
    layer: layerOf(json, prefix, folder),
  });
  const root = readJsonObject(file);
  const configs = root.configs ?? [];
  if (!Array.isArray(configs) || !configs.every(isObject)) {
    throw new UsageError(
      `${file}: configs is not a list of objects.`,
      'Write it as "configs": [{"name": "dev", "hostname": "…"}].',
    );
  }
  return {
    root: entry(root, `${file}: `),
    configs: configs.map((json, index) => entry(json, `${file}: configs[${index}].`)),
  };
}

export function entriesOf(files: DwJson[]): Entry[] {
  return files.flatMap(({ root, configs }) => [root, ...configs]);
}

/** The names that `--instance` can choose. A file without `configs` answers to any name, and so hides later files. */
export function namesIn(files: DwJson[]): string[] {
  const single = files.findIndex(({ configs }) => configs.length === 0);
  const reachable = single === -1 ? files : files.slice(0, single + 1);
  return [...new Set(entriesOf(reachable).flatMap(({ name }) => name ?? []))];
}

/** An accent can be stored with its letter or after it, and looks the same either way. */
export function isNamed(entry: Entry | undefined, name: string): boolean {
  return entry?.name?.normalize() === name.normalize();
}

function isActive({ json, prefix }: Entry): boolean | undefined {
  return isSet(json.active) ? isOn({ value: json.active, where: `${prefix}active` }) : undefined;
}

/** The entry that the official CLI would take from this file. */
export function chooseEntry({ root, configs }: DwJson, name: string | undefined): Entry | undefined {
  if (name !== undefined)
    return configs.length === 0 ? root : [root, ...configs].find((entry) => isNamed(entry, name));
  const hasSettings = Object.keys(root.layer).length > 0 || isSet(root.name) || isSet(root.json.safety);
  return configs.find(isActive) ?? ((isActive(root) ?? hasSettings) ? root : undefined);
}

export function unknownInstance(name: string, files: DwJson[]): UsageError {
  const names = namesIn(files);
  const guess = nearest(name, names);
  const known = names.length > 0 ? `Known instances: ${names.join(', ')}.` : 'No entry has a "name".';
  return new UsageError(
    `There is no instance "${name}" in ${files.map(({ root }) => root.file).join(' or ')}.`,
    guess === undefined ? known : `Did you mean ${guess}? ${known}`,
  );
}

/** Where the choice of this entry may not be what the file's author meant. */
export function choiceWarnings({ root, configs }: DwJson, entry: Entry, name: string | undefined): string[] {
  const warnings: string[] = [];
  if (entry !== root && isSet(root.json.safety)) {
    warnings.push(
      `${root.prefix}safety at the root does not apply to ${entry.name ?? 'the active entry'}: an entry of configs inherits nothing. Copy it into the entry, or move it to safety.json.`,
    );
  }
  if (name !== undefined && entry.name !== undefined && !isNamed(entry, name)) {
    warnings.push(
      `${root.file} has no configs, so its only instance, "${entry.name}", is used for "${name}".`,
    );
  }
  if (name !== undefined && [root, ...configs].filter((other) => isNamed(other, name)).length > 1)
    warnings.push(`${root.file} has several entries named "${name}"; the first is used. Rename the others.`);
  if (name === undefined && configs.filter(isActive).length > 1)
    warnings.push(`${root.file} has several active entries; the first is used. Choose one with --instance.`);
  return warnings;
}

/** Settings that most of the official CLI's commands read from dw.json alone. */
const FILE_SETTINGS = `cartridges cartridgesPath catalogs libraries contentLibrary assetQuery importSetExclude
  docsCategories realm autoUpload apiBackend mrtBackend scapiSchemas`.split(/\s+/);

export function fileSettingsOf({ json }: Entry): JsonObject {
  return Object.fromEntries(Object.entries(json).filter(([key]) => FILE_SETTINGS.includes(camelCase(key))));
}

/** The entry's fields, with `user-auth` as the list of methods that it stands for. */
export function fieldsOf({ json, layer, prefix }: Entry): Layer {
  const userAuth = { value: json['user-auth'] ?? json.userAuth, where: `${prefix}user-auth` };
  if (!isSet(userAuth.value)) return layer;
  if (layer.authMethods)
    throw new UsageError(`${userAuth.where} and auth-methods exclude each other.`, 'Remove one of the two.');
  return isOn(userAuth) ? { ...layer, authMethods: { ...userAuth, value: 'user' } } : layer;
}
