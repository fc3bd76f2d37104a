// A client's list of servers, with the place of each entry in the text.
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Edit, type Node, applyEdits, getNodeValue, parseTree } from 'jsonc-parser/lib/esm/main.js';
import { Failure, UsageError, messageOf } from '../../base/errors.js';
import { MIB, readText, writeAtomic } from '../../base/host/files.js';
import { realHome, realPath } from '../../base/host/paths.js';
import { type JsonObject, isObject, requireJsonWithComments } from '../../base/json.js';
import { absolute } from '../request/grants.js';

/** Claude Code keeps its history in the same file as its servers. */
const MAX_BYTES = 64 * MIB;
const BOM = '\ufeff';

export interface Entry {
  name: string;
  /** The keys that lead to its list. */
  list: string[];
  node: Node;
  fields: JsonObject;
  /** The project for which the client starts it, where the file tells. */
  workspace?: string;
}

export interface ClientFile {
  /** Without links. */
  path: string;
  /** Without the BOM. */
  text: string;
  entries: Entry[];
}

/** Of two equal keys the last one counts, as it does for the client. */
export function membersOf(node: Node | undefined): Map<string, Node> {
  const properties = node?.type === 'object' ? (node.children ?? []) : [];
  return new Map(
    properties.flatMap(({ children: [key, value] = [] }) =>
      key && value ? [[String(key.value), value] as const] : [],
    ),
  );
}

/** A file in the user's home or settings folder serves every project. */
function workspaceOf(file: string): string | undefined {
  if (/\/claude_desktop_config\.json$|\/User\/(profiles\/[^/]+\/)?(mcp|settings)\.json$/.test(file))
    return undefined;
  const folder = realPath(dirname(file)) ?? dirname(file);
  const project = /^\.(vscode|cursor|gemini|github|codeium|copilot)$/.test(basename(folder))
    ? dirname(folder)
    : folder;
  return project === realHome() ? undefined : project;
}

export function readClientFile(given: string): ClientFile {
  const text = readText(absolute(given), MAX_BYTES);
  if (text.trim() === '') throw new UsageError(`${given} is empty.`);
  requireJsonWithComments(text, given);
  const root = parseTree(text, [], { allowTrailingComma: true });
  const workspace = workspaceOf(absolute(given));
  const lists = [
    ...[['mcpServers'], ['servers'], ['mcp', 'servers']].map((list) => ({ list, workspace })),
    ...[...membersOf(membersOf(root).get('projects')).keys()].map((project) => ({
      list: ['projects', project, 'mcpServers'],
      workspace: project,
    })),
  ].flatMap((each) => {
    const node = each.list.reduce((outer, key) => membersOf(outer).get(key), root);
    if (node && node.type !== 'object')
      throw new UsageError(`${given}: ${each.list.join('.')} must be an object.`);
    return node ? { ...each, node } : [];
  });
  if (lists.length === 0)
    throw new UsageError(
      `${given} has no list of MCP servers.`,
      'It must have the key "mcpServers" or "servers".',
    );
  const entries = lists.flatMap((each) =>
    [...membersOf(each.node)].map(([name, node]) => {
      const fields: unknown = getNodeValue(node);
      return { ...each, name, node, fields: isObject(fields) ? fields : {} };
    }),
  );
  return { path: realPath(absolute(given)) ?? given, text, entries };
}

/** Keeps the file's BOM and mode, and any link to it. */
export function saveClientFile({ path, text }: ClientFile, edits: Edit[]): void {
  if (edits.length === 0) return;
  const current = readFileSync(path, 'utf8');
  const bom = current.startsWith(BOM) ? BOM : '';
  if (current !== bom + text)
    throw new Failure(
      `${path} has changed meanwhile, so it was left as it is.`,
      'Close the client, and try again.',
    );
  const mode = statSync(path).mode & 0o777;
  try {
    writeAtomic(path, bom + applyEdits(text, edits), mode);
    chmodSync(path, mode);
  } catch (error) {
    throw new Failure(`Cannot write ${path}: ${messageOf(error)}`);
  }
}
