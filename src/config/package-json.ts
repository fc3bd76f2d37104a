import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { readJsonObject } from '../base/host/files.js';
import { isObject } from '../base/json.js';
import type { Layer } from './fields.js';
import { camelCase, layerOf } from './keys.js';
import { host } from './values.js';

const HOST_KEYS = ['accountManagerHost', 'mrtOrigin', 'sandboxApiHost'] as const;
const KEYS: string[] = [
  ...HOST_KEYS,
  'shortCode',
  'clientId',
  'siteId',
  'mrtProject',
  'cloudOrigin',
  'realm',
  'contentLibrary',
  'libraries',
  'assetQuery',
  'importSetExclude',
];

/** The `b2c` key of package.json. That file is shared, so it may hold no secret and name no instance. */
export function readPackageJson(projectDirectory: string, warnings: string[]): Layer {
  const file = join(projectDirectory, 'package.json');
  let settings: unknown;
  try {
    settings = existsSync(file) ? readJsonObject(file).b2c : undefined;
  } catch (error) {
    warnings.push(`${messageOf(error)} Its "b2c" settings, if any, are ignored.`);
  }
  if (!isObject(settings)) return {};
  const ignored = Object.keys(settings).filter((key) => !KEYS.includes(camelCase(key)));
  if (ignored.length > 0)
    warnings.push(`${file}: ${ignored.join(', ')} cannot be set under "b2c". Use dw.json or .env instead.`);
  const allowed = Object.entries(settings).filter(([key]) => !ignored.includes(key));
  return layerOf(Object.fromEntries(allowed), `${file}: b2c.`);
}

/** The hosts in force that came from package.json. */
export function hostsFrom(packageJson: Layer, merged: Layer): string[] {
  return HOST_KEYS.flatMap((key) => {
    const found = packageJson[key];
    return found && found === merged[key] ? [host(found)] : [];
  });
}
