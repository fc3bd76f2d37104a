// A command that we print for the user to type must read the same configuration as this one.
import { kebabCase } from '../base/text.js';
import { FIELDS } from './fields.js';
import type { InstanceOptions } from './types.js';

const FILE_FLAGS = ['projectDirectory', 'workingDirectory', 'config', 'dotenvFile', 'credentialsFile'];

/** The words of those options that are set. Each key has the name of its flag. */
export function flagWords(options: object, names = Object.keys(options)): string[] {
  const given: Record<string, unknown> = { ...options };
  return names.flatMap((name) =>
    [given[name]]
      .flat()
      .flatMap((value) => (typeof value === 'string' ? [`--${kebabCase(name)}`, value] : [])),
  );
}

/** The flags that say where the configuration is, or replace one of its settings. */
export function configurationFlags(options: InstanceOptions): string[] {
  const settings = Object.values(FIELDS).flatMap(({ kind, flags = [] }) => (kind === 'secret' ? [] : flags));
  return flagWords(options, [...FILE_FLAGS, ...settings]);
}

/** The flags that lead to the same sandbox and instance. */
export function sandboxFlags(options: InstanceOptions & { name?: string }): string[] {
  return [...flagWords(options, ['name', 'instance']), ...configurationFlags(options)];
}
