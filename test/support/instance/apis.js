// The JSON APIs of the stand-in instance. Each function gives `[status, body]`.

const fault = (status, type) => [status, { fault: { type } }];
const NOT_FOUND = fault(404, 'NotFoundException');

/** PATCH replaces the fields that it names, and `null` removes one. */
function patched(document, fields) {
  return Object.fromEntries(Object.entries({ ...document, ...fields }).filter(([, value]) => value !== null));
}

/** A code version is a folder in Cartridges. */
export function codeVersions(instance, method, id, json) {
  const { files } = instance;
  const describe = (name) => ({
    id: name,
    active: name === instance.activeVersion,
    compatibility_mode: '22.7',
  });
  const folder = `Cartridges/${id}`;
  if (id === undefined) {
    const data = files
      .children('Cartridges')
      .filter(files.isFolder)
      .map((path) => describe(path.split('/')[1]));
    return [200, { count: data.length, total: data.length, data }];
  }
  if (method === 'PUT') {
    if (files.has(folder)) return fault(409, 'CodeVersionIdAlreadyExistsException');
    files.write(folder);
    return [201, describe(id)];
  }
  if (!files.isFolder(folder)) return fault(404, 'CodeVersionIdNotFoundException');
  if (method === 'GET') return [200, describe(id)];
  if (id === instance.activeVersion) return fault(400, 'CodeVersionModificationException');
  if (method === 'PATCH' && json.active) instance.activeVersion = id;
  if (method === 'PATCH' && json.id && json.id !== id) files.copy(folder, `Cartridges/${json.id}`);
  else if (method === 'PATCH') return [200, describe(id)];
  files.remove(folder);
  return method === 'DELETE' ? [204] : [200, describe(json.id)];
}

/** A site's cartridge path is the field `cartridges` of the site's document. */
export function cartridgePath({ documents }, method, site, name, json) {
  const document = documents.get(`sites/${site}`);
  if (!document) return NOT_FOUND;
  const others = document.cartridges.split(':').filter((each) => each !== name);
  if (method === 'POST' && others.includes(json.name)) return fault(409, 'CartridgeAlreadyExistException');
  const added = json.position === 'first' ? [json.name, ...others] : [...others, json.name];
  const cartridges = { PUT: json.cartridges, POST: added.join(':'), DELETE: others.join(':') }[method];
  if (cartridges === undefined) return fault(405, 'MethodNotAllowedException');
  documents.set(`sites/${site}`, { ...document, cartridges });
  return [200, { cartridges, site_id: site }];
}

/** Any other resource of OCAPI or SCAPI is one document. Its `_resource_state` changes with every write. */
export function document(instance, method, key, json) {
  const { documents } = instance;
  if (method === 'POST' && key.endsWith('/customers')) {
    const number = String(instance.nextId++).padStart(8, '0');
    return document(instance, 'PUT', `${key}/${number}`, { ...json, customer_no: number });
  }
  if (method === 'POST')
    return key.endsWith('/executions')
      ? [202, { id: '1', execution_status: 'pending' }]
      : [200, { hits: [] }];
  const old = documents.get(key);
  if (!old && method !== 'PUT') return NOT_FOUND;
  if (method === 'DELETE') return documents.delete(key) && [204];
  if (method !== 'GET') {
    documents.set(key, patched(method === 'PATCH' ? old : {}, { ...json, _resource_state: null }));
    instance.resourceStates.set(key, `state-${instance.nextId++}`);
  }
  return [
    old ? 200 : 201,
    { ...documents.get(key), _resource_state: instance.resourceStates.get(key) ?? 'state-0' },
  ];
}

/** Bundles, deployments and variables of Managed Runtime. `rest` is the path below /api/projects. */
export function managedRuntime(instance, method, rest, json) {
  const [project, kind, name, part] = rest.split('/').filter(Boolean);
  if (kind === 'builds' && !name) return [201, { bundle_id: instance.nextId++ }];
  const environment = instance.environments.get(`${project}/${name}`);
  if (!environment) return NOT_FOUND;
  if (method === 'POST' && (kind === 'builds' || part === 'deploy')) {
    environment.bundle = kind === 'builds' ? instance.nextId++ : json.bundle_id;
    return [202, { bundle_id: environment.bundle }];
  }
  if (part !== 'env-var') {
    return [
      200,
      { slug: name, current_deploy: environment.bundle ? { bundle: { id: environment.bundle } } : null },
    ];
  }
  if (method === 'PATCH') {
    const values = Object.entries(json).map(([variable, { value }]) => [variable, value]);
    environment.variables = patched(environment.variables, Object.fromEntries(values));
    return [204];
  }
  const shown = Object.entries(environment.variables).map(([variable, value]) => [
    variable,
    { value: `****${value.slice(-2)}` },
  ]);
  return [200, Object.fromEntries(shown)];
}
