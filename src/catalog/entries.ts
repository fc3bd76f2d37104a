import { ACCOUNT_MANAGER } from './b2c/account-manager.js';
import { ANALYTICS } from './b2c/analytics.js';
import { DOCUMENTATION } from './b2c/documentation.js';
import { INSTANCE } from './b2c/instance.js';
import { MANAGED_RUNTIME } from './b2c/mrt.js';
import { SANDBOXES } from './b2c/sandboxes.js';
import { SCAPI } from './b2c/scapi.js';
import type { Credential, Entry, Field, ServiceEntry } from './entry.js';

/** All of B2C Commerce, in the order of a policy. A new entry is imported here, or written in place. */
const ENTRIES = [
  ACCOUNT_MANAGER,
  INSTANCE,
  SCAPI,
  SANDBOXES,
  MANAGED_RUNTIME,
  ANALYTICS,
  DOCUMENTATION,
] satisfies Entry[];

/** These lead in a sandbox's variables. Another order would change the files that users have committed. */
const LEADING_SETTINGS = [INSTANCE, ACCOUNT_MANAGER, SCAPI, SANDBOXES, ANALYTICS];

type SettingsOf<Each> = Each extends { settings: infer Fields } ? keyof Fields : never;
export type SettingName = SettingsOf<(typeof ENTRIES)[number]>;

export const SETTINGS = Object.fromEntries(
  [...LEADING_SETTINGS, ...ENTRIES].flatMap(({ settings = {} }: Entry) => Object.entries(settings)),
) as Record<SettingName, Field>;

export const CREDENTIALS: Credential[] = ENTRIES.flatMap(({ credentials = [] }: Entry) => credentials);

export const SERVICES: ServiceEntry[] = ENTRIES.flatMap(({ services }: Entry) => services);
