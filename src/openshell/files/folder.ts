// .openshell/<name>/ is part of the project, so an agent or a cloned repository may have written anything there.
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { formatAddress, parseAddress } from '../../base/address.js';
import { Failure, UsageError } from '../../base/errors.js';
import { readTextIfExists, writeAtomic, readJsonObject } from '../../base/host/files.js';
import { type JsonObject, isObject } from '../../base/json.js';
import { sha256 } from '../../base/host/records.js';
import { SAFETY_LEVELS, type SafetyLevel, parseSafetyLevel } from '../../base/levels.js';
import { AGENT_FOLDER } from '../wanted/agent.js';
import { type SandboxOptions, TEXT_OPTIONS, parseTextOption } from '../wanted/options.js';
import { parseCustomerData } from '../../sandbox/customer-data.js';

export const POLICY_FILE = 'policy.yaml';
const OPTIONS_FILE = 'sandbox.json';
const VERSION = 1;

/** The generated policy that policy.yaml is, or began as. */
interface PolicyOrigin {
  level: SafetyLevel;
  /** Empty for a policy that we did not generate. It holds two digests only while policy.yaml is being replaced. */
  sha256: string[];
}

export interface Folder {
  path: string;
  options?: SandboxOptions;
  origin: PolicyOrigin;
  /** The text of policy.yaml, if it is not as we generated it. */
  editedPolicy?: string;
}

/** File names with their content. A name without content is a file that must not be there. */
export type Files = Record<string, string | undefined>;

export function folderPath(projectDirectory: string, name: string): string {
  return join(projectDirectory, '.openshell', name);
}

/** Git may check a file out with CRLF, which is no edit. */
export function policyDigest(text: string): string {
  return sha256(text.replaceAll('\r\n', '\n'));
}

function refuseLinks(...paths: string[]): void {
  const link = paths.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  if (link) throw new UsageError(`${link} is a symbolic link, which could lead anywhere.`, 'Remove it.');
}

function parseOptions(json: JsonObject, file: string): SandboxOptions {
  const { safetyLevel, customerData, allowHosts = [], mcp, ocsf, broker, agent, agentLogin } = json;
  const where = (key: string): string => `${file}: options.${key}`;
  const word = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  if (!Array.isArray(allowHosts)) throw new UsageError(`${where('allowHosts')} must be a list of hosts.`);
  const notBoolean = Object.entries({ mcp, ocsf, broker }).find(
    ([, value]) => typeof (value ?? false) !== 'boolean',
  );
  if (notBoolean) throw new UsageError(`${where(notBoolean[0])} must be true or false.`);
  const options: SandboxOptions = {
    safetyLevel:
      safetyLevel === undefined ? undefined : parseSafetyLevel(word(safetyLevel), where('safetyLevel')),
    customerData:
      customerData === undefined ? undefined : parseCustomerData(word(customerData), where('customerData')),
    allowHosts: allowHosts.map((host) => formatAddress(parseAddress(word(host), where('allowHosts')))),
    mcp: mcp === true,
    agent: agent === undefined ? undefined : word(agent).toLowerCase(),
    agentLogin: agentLogin === undefined ? undefined : word(agentLogin),
    ocsf: ocsf === true,
    broker: broker === true,
  };
  for (const key of TEXT_OPTIONS) {
    if (json[key] !== undefined) options[key] = parseTextOption(key, json[key], where(key));
  }
  return options;
}

function readOptionsFile(file: string): Pick<Folder, 'options' | 'origin'> {
  const { version, options, policy } = readJsonObject(file);
  if (typeof version === 'number' && version > VERSION) {
    throw new UsageError(`${file} has a format that this release does not know.`, 'Upgrade b2c-openshell.');
  }
  if (version !== VERSION || !isObject(options) || !isObject(policy) || !Array.isArray(policy.sha256)) {
    throw new UsageError(
      `${file} is damaged.`,
      'Restore it, or remove it and give its options as flags with --force.',
    );
  }
  const level = parseSafetyLevel(String(policy.level), `${file}: policy.level`);
  return { options: parseOptions(options, file), origin: { level, sha256: policy.sha256.map(String) } };
}

/** The official CLI writes no sandbox.json, but its script names the level. A policy of unknown origin may allow all. */
function readForeignFolder(path: string): Pick<Folder, 'options' | 'origin'> {
  const script = existsSync(join(path, POLICY_FILE)) ? readTextIfExists(join(path, 'setup.sh')) : undefined;
  const level = SAFETY_LEVELS.find((known) => script?.includes(`SFCC_SAFETY_LEVEL=${known}`));
  return { origin: { level: level ?? 'NONE', sha256: [] } };
}

export function readFolder(path: string): Folder {
  refuseLinks(
    dirname(path),
    path,
    ...['profiles', AGENT_FOLDER, POLICY_FILE, OPTIONS_FILE].map((name) => join(path, name)),
  );
  const file = join(path, OPTIONS_FILE);
  const stored = existsSync(file) ? readOptionsFile(file) : readForeignFolder(path);
  const policy = readTextIfExists(join(path, POLICY_FILE));
  const edited = policy !== undefined && !stored.origin.sha256.includes(policyDigest(policy));
  return { path, ...stored, editedPolicy: edited ? policy : undefined };
}

/** Whether a plain file has this content or, for `undefined`, nothing is there. */
function holds(file: string, content: string | undefined): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats || content === undefined) return !stats && content === undefined;
  const bytes = Buffer.from(content);
  return stats.isFile() && stats.size === bytes.length && readFileSync(file).equals(bytes);
}

/** Keeps an edited policy under a name that no other backup has, and gives that name. */
export function backUpPolicy(path: string, text: string): string {
  for (let number = 1; ; number++) {
    const file = join(path, `${POLICY_FILE}.${number === 1 ? '' : `${number}.`}bak`);
    if (holds(file, undefined)) writeAtomic(file, text);
    if (holds(file, text)) return file;
  }
}

/** Writes in an order that lets no interruption make a generated policy look edited. A kept policy is not in `files`. */
export function writeFolder(
  folder: Folder,
  files: Files,
  options: SandboxOptions,
  origin: PolicyOrigin,
): void {
  const write = (name: string, content: string | undefined): void => {
    const [file, isScript] = [join(folder.path, name), name.endsWith('.sh')];
    if (content === undefined) rmSync(file, { force: true });
    else if (!holds(file, content)) writeAtomic(file, content, isScript ? 0o755 : 0o644);
    // A checkout can lose the script's mode.
    else if (isScript) chmodSync(file, 0o755);
  };
  const remember = (policy: PolicyOrigin): void =>
    write(OPTIONS_FILE, `${JSON.stringify({ version: VERSION, options, policy }, null, 2)}\n`);
  mkdirSync(join(folder.path, 'profiles'), { recursive: true });
  if (options.agent) mkdirSync(join(folder.path, AGENT_FOLDER), { recursive: true });
  remember({ ...origin, sha256: [...new Set([...folder.origin.sha256, ...origin.sha256])] });
  for (const [name, content] of Object.entries(files)) write(name, content);
  remember(origin);
}

/** The programs read these files minutes after they were checked and agreed to. */
export function requireUnchanged(path: string, files: Files): void {
  const changed = Object.keys(files).find((name) => !holds(join(path, name), files[name]));
  if (changed) throw new Failure(`${join(path, changed)} changed while the setup ran.`, 'Run it again.');
}
