// Where the name of a code version, a Managed Runtime environment or an on-demand sandbox stands in a request.
import {
  CHANGES,
  DAV_DELETES,
  DAV_WRITES,
  OVERRIDE,
  READS,
  WRITES,
  anyCase,
  withSegment,
} from '../operation.js';
import { BATCH } from './ocapi.js';

export const SCOPE_KEYS = ['codeVersions', 'mrtEnvironments', 'sandboxes'] as const;
export type ScopeKey = (typeof SCOPE_KEYS)[number];

/** What must be read to find a name that is not in the path. Only our own proxy can. */
export type Inspection =
  | { read: 'archive' | 'destination' | 'sandbox' }
  /** A key of the JSON body. A match of `after` in the path is the name's first part. */
  | { read: 'field'; key: string; after?: RegExp; isRequired?: boolean };

/** Requests that a scope refuses or, with `inspection`, looks into. */
export interface ScopedRequests {
  service: string;
  methods: readonly string[];
  paths: readonly string[];
  query?: Record<string, string>;
  /** The paths that are in scope. `<1>` and `<2>` stand for the parts of a name, and `<id>` for a name that is an id. */
  except?: readonly string[];
  /** More of them, which only our own proxy lets through. */
  exceptWithProxy?: readonly string[];
  inspection?: Inspection;
  /** What the requests do. For a refusal it is left out where they simply write to another name. */
  about?: string;
}

/** A path, and all below it. */
const tree = (path: string): string[] => [path, `${path}/**`];

const DAV_CHANGES = [...DAV_WRITES, ...DAV_DELETES];
/** `/on/demandware.servlet/webdav` and `Sites` in any case. Spelt out, they would make a policy too large for OpenShell. */
const DAV = '/[Oo][Nn]/*/[Ww][Ee]*';
const SITES = `${DAV}/[Ss]*`;
const CARTRIDGES = `${SITES}/${anyCase('Cartridges')}`;
/** A deploy uploads its zip beside the code versions, unzips it and deletes it. */
const ZIP_METHODS = ['PUT', 'POST', 'DELETE'];

function codeVersionsOf(service: string, list: string): ScopedRequests[] {
  return [
    { service, methods: CHANGES, paths: [list, `${list}/*/**`] },
    { service, methods: CHANGES, paths: [`${list}/*`], except: [`${list}/<1>`] },
    {
      service,
      methods: WRITES,
      paths: [`${list}/*`],
      inspection: { read: 'field', key: 'id' },
      about: 'creating, activating or renaming a code version through the API',
    },
  ];
}

/** With a site and without. */
const OCAPI_VERSIONS = anyCase('/**/dw/data/*/code_versions');

const CODE_VERSIONS: ScopedRequests[] = [
  {
    service: 'WebDAV',
    methods: ZIP_METHODS,
    paths: tree(CARTRIDGES),
    except: tree(`${CARTRIDGES}/<1>`),
    exceptWithProxy: [`${CARTRIDGES}/*.zip`],
  },
  // COPY only reads at its path.
  {
    service: 'WebDAV',
    methods: ['MKCOL', 'MOVE'],
    paths: tree(CARTRIDGES),
    except: tree(`${CARTRIDGES}/<1>`),
  },
  {
    service: 'WebDAV',
    // No B2C tool sends these, and each method's exceptions lengthen an OpenShell policy.
    methods: ['PATCH', 'PROPPATCH', 'LOCK', 'UNLOCK'],
    paths: tree(CARTRIDGES),
    exceptWithProxy: tree(`${CARTRIDGES}/<1>`),
  },
  { service: 'WebDAV', methods: ['DELETE', 'MOVE', 'MKCOL'], paths: [DAV, `${DAV}/`, SITES, `${SITES}/`] },
  {
    service: 'WebDAV',
    methods: DAV_CHANGES,
    paths: withSegment(DAV, '*%5C*'),
    about: 'a backslash in a path',
  },
  {
    service: 'WebDAV',
    methods: ['POST'],
    paths: tree(DAV),
    inspection: { read: 'archive' },
    about: 'unzipping, as code deploy and code watch do',
  },
  {
    service: 'WebDAV',
    methods: ['MOVE', 'COPY'],
    paths: tree(DAV),
    inspection: { read: 'destination' },
    about: 'MOVE and COPY',
  },
  { service: 'OCAPI', methods: BATCH.methods, paths: BATCH.paths, about: BATCH.about },
  {
    service: 'OCAPI',
    methods: READS,
    paths: tree(OCAPI_VERSIONS),
    query: OVERRIDE,
    about: 'a method override',
  },
  ...codeVersionsOf('OCAPI', OCAPI_VERSIONS),
  ...codeVersionsOf('SCAPI and SLAS', anyCase('/dx/scripts/*/organizations/*/code-versions')),
];

const MRT = 'Managed Runtime';
const PROJECTS = '/api/projects';
const ENVIRONMENT = `${PROJECTS}/<1>/target/<2>`;
const IN_ENVIRONMENT = tree(ENVIRONMENT);
const MRT_RESOURCES = ['projects', 'organizations'].flatMap((name) => tree(`/api/${anyCase(name)}`));
const LINKS = tree(`/api/${anyCase('cc')}`);
const SLUG = { read: 'field', key: 'slug', after: /(?<=^\/api\/projects\/)[^/]+\// } as const;

const MRT_ENVIRONMENTS: ScopedRequests[] = [
  {
    service: MRT,
    methods: ['PUT', 'PATCH'],
    paths: LINKS,
    except: ['/api/cc/b2c/projects/<1>/b2c-target-info/<2>/'],
  },
  { service: MRT, methods: ['POST', 'DELETE'], paths: LINKS },
  { service: MRT, methods: ['PUT'], paths: MRT_RESOURCES, exceptWithProxy: IN_ENVIRONMENT },
  { service: MRT, methods: ['PATCH', 'DELETE'], paths: MRT_RESOURCES, except: IN_ENVIRONMENT },
  {
    service: MRT,
    methods: ['POST'],
    paths: MRT_RESOURCES,
    except: [
      `${ENVIRONMENT}/**`,
      `${PROJECTS}/<1>/builds/<2>/`,
      // A bundle that is only uploaded changes no environment, and a token for logs only reads.
      `${PROJECTS}/<1>/builds/`,
      `${PROJECTS}/*/target/*/jwt/`,
    ],
    exceptWithProxy: [`${PROJECTS}/<1>/target/`],
  },
  {
    service: MRT,
    methods: ['POST'],
    paths: [`${PROJECTS}/*/target/`],
    inspection: { ...SLUG, isRequired: true },
    about: 'creating an environment',
  },
  {
    service: MRT,
    methods: ['PUT', 'PATCH', 'POST'],
    paths: [`${PROJECTS}/*/target/?*`, `${PROJECTS}/*/target/?*/`],
    inspection: SLUG,
    about: "changing an environment's settings, which can rename it",
  },
];

const ODS = 'On-demand sandboxes';
const SANDBOX_LIST = anyCase('/api/v*/sandboxes');

const SANDBOXES: ScopedRequests[] = [
  {
    service: ODS,
    methods: CHANGES,
    paths: [SANDBOX_LIST, `${SANDBOX_LIST}/`, ...tree(`${SANDBOX_LIST}/*/${anyCase('clones')}`)],
    about: 'creating a sandbox, whose name is not known before',
  },
  {
    service: ODS,
    methods: CHANGES,
    paths: [anyCase('/api/v*/realms/*/**')],
    about: 'changing a whole realm',
  },
  {
    service: ODS,
    methods: CHANGES,
    paths: tree(`${SANDBOX_LIST}/????-???`),
    exceptWithProxy: tree(`${SANDBOX_LIST}/<1>`),
  },
  {
    service: ODS,
    methods: CHANGES,
    paths: tree(`${SANDBOX_LIST}/*`),
    except: tree(`${SANDBOX_LIST}/<id>`),
    inspection: { read: 'sandbox' },
    about: 'changing a sandbox whose id the limit does not list',
  },
];

export const SCOPES: Record<ScopeKey, { noun: string; requests: ScopedRequests[] }> = {
  codeVersions: { noun: 'code versions', requests: CODE_VERSIONS },
  mrtEnvironments: { noun: 'Managed Runtime environments', requests: MRT_ENVIRONMENTS },
  sandboxes: { noun: 'on-demand sandboxes', requests: SANDBOXES },
};
