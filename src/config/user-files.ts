import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readJsonObject } from '../base/host/files.js';
import type { Layer } from './fields.js';
import { isSet, path } from './values.js';

/** A file in the official CLI's configuration folder. Only the real environment can move that. */
export function userConfigFile(name: string): string {
  const { B2C_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  return resolve(B2C_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'b2c'), name);
}

/** Where the official CLI keeps the tokens of `b2c auth login`. */
export function sessionFile(): string {
  return resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'b2c/auth-sessions.json');
}

/** The dw.json that `b2c setup default-config set` chose. */
export function globalDwJson(): string | undefined {
  const file = userConfigFile('settings.json');
  const value = existsSync(file) ? readJsonObject(file).defaultConfigPath : undefined;
  if (!isSet(value)) return undefined;
  return path({ value, where: `${file}: defaultConfigPath`, folder: userConfigFile('') });
}

/** With an origin configured, even the default one, the key is in a file named after its host. */
export function mrtKeyFile(origin?: string): string {
  return join(homedir(), origin ? `.mobify--${new URL(origin).hostname}` : '.mobify');
}

export function allMrtKeyFiles(): string[] {
  try {
    const names = readdirSync(homedir()).filter((name) => /^\.mobify($|--)/.test(name));
    return names.map((name) => join(homedir(), name));
  } catch {
    return [mrtKeyFile()];
  }
}

export function readMrtKey(file: string): Layer {
  const value = existsSync(file) ? readJsonObject(file).api_key : undefined;
  return isSet(value) ? { mrtApiKey: { value, where: `${file}: api_key` } } : {};
}
