// An instance that remembers what is written to it. Give it to `startB2c` or `sandbox` as `instance`,
// which check the logins, or call `answer` directly.
import { cartridgePath, codeVersions, document, managedRuntime } from './apis.js';
import { Files, WEBDAV } from './webdav.js';

/** What comes before a resource in OCAPI Data, OCAPI Shop and SCAPI. So all three share their documents. */
const API = /^(?:(?:\/s\/[^/]+)?\/dw\/(?:data|shop)\/v[^/]+|\/[^/]+\/[^/]+\/v\d+\/organizations\/[^/]+)\//;
const MRT = '/api/projects/';

export class Instance {
  files = new Files();
  resourceStates = new Map();
  nextId = 100;
  /**
   * A test's own turn at each request, for delays and faults. It gets the request and `serve`, which carries it
   * out, and gives `{ status, headers, body }`, or nothing to drop the connection.
   */
  intercept = (request, serve) => serve();

  /**
   * `files` are by path below Sites (`'Cartridges/version1/app/a.js': 'text'`; a folder ends in a slash),
   * `documents` by resource (`'products/shirt': {…}`), and `environments` by `project/environment`
   * (`{ bundle: 7, variables: { NAME: 'value' } }`).
   */
  constructor({ files = {}, documents = {}, environments = {}, activeVersion = 'version1' } = {}) {
    for (const [path, content] of Object.entries({ [`Cartridges/${activeVersion}/`]: '', ...files })) {
      this.files.write(path.replace(/\/$/, ''), path.endsWith('/') ? undefined : content);
    }
    this.activeVersion = activeVersion;
    this.documents = new Map(Object.entries(structuredClone(documents)));
    this.environments = new Map(
      Object.entries(environments).map(([name, each]) => [name, { variables: {}, ...each }]),
    );
  }

  /** All that the instance holds, to compare with `toEqual`. */
  snapshot() {
    return structuredClone({
      files: this.files.snapshot(),
      activeVersion: this.activeVersion,
      documents: Object.fromEntries(this.documents),
      environments: Object.fromEntries(this.environments),
    });
  }

  /** Takes `{ method, url, headers, body }`, where `url` starts with the path and `body` is a Buffer. */
  async answer(request) {
    return this.intercept(request, () => this.#serve(request));
  }

  async #serve(request) {
    if (request.url.startsWith(WEBDAV)) return this.files.answer(request);
    const { pathname, searchParams } = new URL(request.url, 'https://localhost');
    const override = request.headers['x-dw-http-method-override'] ?? searchParams.get('method');
    const method = (request.method === 'POST' && override) || request.method;
    const json = request.body[0] === '{'.charCodeAt(0) ? JSON.parse(request.body) : {};
    const [status, body] = this.#route(method, decodeURIComponent(pathname), json);
    return { status, headers: body && { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  }

  #route(method, path, json) {
    if (path.startsWith(MRT)) return managedRuntime(this, method, path.slice(MRT.length), json);
    const key = path.replace(API, '');
    const [collection, id, part, name] = key.split('/');
    if (/^code[-_]versions$/.test(collection)) return codeVersions(this, method, id, json);
    if (collection === 'sites' && part === 'cartridges') return cartridgePath(this, method, id, name, json);
    return document(this, method, key, json);
  }
}
