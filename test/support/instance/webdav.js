// WebDAV as B2C Commerce's clients use it: the standard methods, and POST with `method=ZIP`, `UNZIP` or `COPY`.
import { posix } from 'node:path';
import { entriesOf, zipOf } from './zip.js';

export const WEBDAV = '/on/demandware.servlet/webdav/Sites';
const ROOTS = ['Cartridges', 'Impex', 'Temp', 'Realmdata', 'Catalogs', 'Libraries', 'Static', 'Logs'];

const escapeXml = (text) => text.replace(/[<&>]/g, (char) => `&#${char.charCodeAt(0)};`);
const isBelow = (path, folder) => path.startsWith(`${folder}/`);

/** The path below Sites that a URL names. Only the top folder ignores case. */
function pathOf(url) {
  const { pathname } = new URL(url, 'https://localhost');
  const [top = '', ...rest] = pathname
    .slice(WEBDAV.length)
    .split('/')
    .filter(Boolean)
    .map(decodeURIComponent);
  return [ROOTS.find((root) => root.toLowerCase() === top.toLowerCase()) ?? top, ...rest].join('/');
}

export class Files {
  /** By path below Sites: `{ content, modified }`. A folder has no content. */
  #nodes = new Map(ROOTS.map((root) => [root, { modified: Date.now() }]));
  /** Whether PROPFIND takes `Depth: infinity`. */
  listsDeep = true;

  has = (path) => this.#nodes.has(path);
  read = (path) => this.#nodes.get(path)?.content;
  isFolder = (path) => this.has(path) && !this.read(path);
  below = (folder) => [...this.#nodes.keys()].filter((path) => isBelow(path, folder));
  children = (folder) => this.below(folder).filter((path) => posix.dirname(path) === folder);

  /** Writes a file, or a folder if there is no content, with the folders above it. False if something is in the way. */
  write(path, content) {
    const parent = posix.dirname(path);
    if (this.has(path) && this.isFolder(path) !== (content === undefined)) return false;
    if (!this.isFolder(parent) && (parent === '.' || !this.write(parent))) return false;
    this.#nodes.set(path, {
      content: content === undefined ? undefined : Buffer.from(content),
      modified: Date.now(),
    });
    return true;
  }

  remove(path) {
    for (const each of [path, ...this.below(path)]) this.#nodes.delete(each);
  }

  copy(from, to) {
    for (const path of [from, ...this.below(from)]) this.write(to + path.slice(from.length), this.read(path));
  }

  /** Every file's bytes as Latin-1 text, and every folder as `null`. */
  snapshot() {
    return Object.fromEntries(
      [...this.#nodes].map(([path, { content }]) => [path, content?.toString('latin1') ?? null]),
    );
  }

  async answer({ method, url, headers, body }) {
    const path = pathOf(url);
    if (method === 'POST') method = new URLSearchParams(`${url.split('?')[1] ?? ''}&${body}`).get('method');
    if (method === 'PUT') {
      const status = this.has(path) ? 204 : 201;
      return { status: this.write(path, body) ? status : 409 };
    }
    if (method === 'MKCOL') {
      if (this.has(path)) return { status: 405 };
      return { status: this.isFolder(posix.dirname(path)) && this.write(path) ? 201 : 409 };
    }
    if (!this.has(path)) return { status: 404 };
    if (method === 'GET' || method === 'HEAD')
      return { status: 200, body: this.read(path) ?? '<html></html>' };
    if (method === 'PROPFIND') return this.#list(path, headers.depth ?? 'infinity');
    if (ROOTS.includes(path)) return { status: 403 };
    if (method === 'ZIP') return this.#zip(path);
    if (method === 'UNZIP') return this.#unzip(path);
    if (method === 'MOVE' || method === 'COPY') return this.#transfer(method, path, headers);
    if (method !== 'DELETE') return { status: 405 };
    this.remove(path);
    return { status: 204 };
  }

  #list(path, depth) {
    if (depth === 'infinity' && !this.listsDeep) return { status: 403 };
    const inside = { 0: () => [], 1: this.children, infinity: this.below }[depth](path);
    const responses = [path, ...inside].map((each) => {
      const { content, modified } = this.#nodes.get(each);
      const href = `${WEBDAV}/${each.split('/').map(encodeURIComponent).join('/')}${content ? '' : '/'}`;
      const kind = content
        ? `<resourcetype/><getcontentlength>${content.length}</getcontentlength>`
        : '<resourcetype><collection/></resourcetype>';
      const name = `<displayname>${escapeXml(posix.basename(each))}</displayname>`;
      const time = `<getlastmodified>${new Date(modified).toUTCString()}</getlastmodified>`;
      const status = '<status>HTTP/1.1 200 OK</status>';
      return `<response><href>${href}</href><propstat><prop>${name}${kind}${time}</prop>${status}</propstat></response>`;
    });
    const body = `<?xml version="1.0" encoding="utf-8"?><multistatus xmlns="DAV:">${responses.join('')}</multistatus>`;
    return { status: 207, headers: { 'content-type': 'text/xml; charset=utf-8' }, body };
  }

  async #zip(folder) {
    const entries = [folder, ...this.below(folder)].map((path) => {
      const name = posix.relative(posix.dirname(folder), path);
      return this.isFolder(path) ? [`${name}/`, ''] : [name, this.read(path)];
    });
    return { status: this.write(`${folder}.zip`, await zipOf(Object.fromEntries(entries))) ? 200 : 409 };
  }

  /** Stops at the first entry that cannot be written, and keeps those before it. */
  async #unzip(path) {
    const entries = await entriesOf(this.read(path)).catch(() => undefined);
    const isDone = entries?.every(([name, content]) =>
      this.write(
        posix.join(posix.dirname(path), name).replace(/\/$/, ''),
        name.endsWith('/') ? undefined : content,
      ),
    );
    return { status: isDone ? 200 : 500 };
  }

  #transfer(method, from, { destination = '', overwrite }) {
    const to = pathOf(destination);
    if (to === from || isBelow(to, from) || isBelow(from, to)) return { status: 403 };
    if (!this.isFolder(posix.dirname(to))) return { status: 409 };
    const existed = this.has(to);
    if (existed && overwrite === 'F') return { status: 412 };
    this.remove(to);
    this.copy(from, to);
    if (method === 'MOVE') this.remove(from);
    return { status: existed ? 204 : 201 };
  }
}
