// What `mcp run` is told to start: a manifest's file, a package (`npm:NAME`, `pypi:NAME`) or `command:PROGRAM`.
// The last two need no manifest, as theirs is made from the grants.
import { basename } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { entryAt } from '../../base/host/paths.js';
import { withoutUrlLogins } from '../../base/redaction.js';
import { permissionsFor } from './declared.js';
import { type GrantFlags, absolute } from './grants.js';
import { MCPManifest, type ManifestFields, origins } from './manifest.js';

const INTERPRETER = /^(node|python[\d.]*|ruby|perl|(ba|da|z)?sh|tsx|bun|deno)$/;

/** An interpreter's options whose value is the next word, and is not the script. */
const TAKES_VALUE = /^(-[rWXC]|--(require|import|loader|conditions|env-file|config|tsconfig))$/;
const INLINE_CODE = /^(-[cep]|--eval|--print)$/;
const SCRIPT = /^[/.~$]|^[^();=:]+(\/[^();=:\s]+|\.([cm]?[jt]s|py|sh|rb|pl))$/;

export interface TargetOptions extends GrantFlags {
  name?: string;
  bin?: string;
}

/**
 * How many of an interpreter's arguments say which program it runs: its options, then a script or a module.
 * These are shown and stored, so the count never reaches the server's own arguments, which may hold a secret.
 */
export function programLength(program: string, args: readonly string[]): number {
  if (!INTERPRETER.test(basename(program))) return 0;
  const index = args.findIndex(
    (arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? '') && (at > 0 || arg !== 'run'),
  );
  const [option = '', word = ''] = [args[index - 1], args[index]];
  const isInline = INLINE_CODE.test(option) && !word.endsWith('.sh');
  return option === '-m' || (SCRIPT.test(word) && !isInline) ? index + 1 : 0;
}

/** The command with absolute paths, so that it finds the same consent from any folder. */
function commandOf(program: string, args: readonly string[]): string[] {
  const words = args.slice(0, programLength(program, args));
  const script = words.at(-2) === '-m' ? [] : words.splice(-1).map(absolute);
  return [program.includes('/') ? absolute(program) : program, ...words, ...script];
}

function sourceOf(kind: string, spec: string, args: readonly string[]): Omit<ManifestFields, 'description'> {
  if (kind === 'command') {
    const command = commandOf(spec, args);
    return { name: basename(command.at(-1) ?? spec), command };
  }
  const registry = kind === 'npm' ? 'npm' : 'pypi';
  const [, name, version] = /^(@?\w[\w./[\],-]*)(?:(?:@|==)([A-Za-z\d][\w.+!-]*))?$/.exec(spec) ?? [];
  if (name === undefined) {
    throw new UsageError(
      `"${withoutUrlLogins(spec)}" is not the name of a package, with or without an exact version.`,
      'Give npm:NAME@1.2.3 or pypi:NAME==1.2.3, or leave the version out.',
    );
  }
  const exact = version === 'latest' ? undefined : version;
  return { name: name.slice(0, 100), registry, package_name: name, version: exact };
}

/** The manifest, and those of the arguments that are the server's. */
export function resolveTarget(
  target: string,
  args: readonly string[],
  options: TargetOptions,
): { manifest: MCPManifest; args: readonly string[] } {
  const { name, bin } = options;
  const [, prefix, spec = ''] = /^\s*(npm|pypi|command):(.*)$/is.exec(target) ?? [];
  if (prefix === undefined) {
    if (name ?? bin) throw new UsageError('--name and --bin are for a server without a manifest.');
    if (!entryAt(target) && !target.endsWith('.json'))
      throw new UsageError(`${target} does not exist.`, 'Give a manifest, npm:PACKAGE or pypi:PACKAGE.');
    return { manifest: MCPManifest.fromFile(target), args };
  }
  if (spec.trim() === '') throw new UsageError(`"${target}" names nothing.`, 'Put the name after the colon.');
  const kind = prefix.toLowerCase();
  const source = sourceOf(kind, spec.trim(), args);
  const fields = { ...source, name: name ?? source.name, bin, permissions: permissionsFor(options) };
  const manifest = new MCPManifest({ ...fields, description: '' }, target);
  const [program, ...programArgs] = manifest.command ?? [];
  const words = [
    `${kind}:${program ?? spec.trim()}`,
    ...(name ? ['--name', name] : []),
    ...(bin ? ['--bin', bin] : []),
  ];
  origins.set(manifest, { target: { words, programArgs }, warnings: origins.get(manifest)?.warnings ?? [] });
  return { manifest, args: args.slice(programArgs.length) };
}
