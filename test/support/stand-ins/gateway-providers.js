// The `profile` and `provider` commands of the OpenShell stand-in.
import { randomUUID } from 'node:crypto';
import { cliError, exists, invalid, notFound, precondition } from './gateway-errors.js';
import { onlyFields, readYaml } from './gateway-policy.js';
import { Refusal, page, text, texts } from './store.js';

const output = { ...text, short: 'o' };
const file = { ...text, short: 'f' };

async function readProfile(path) {
  if (!/\.(ya?ml|json)$/.test(path)) throw cliError('unsupported provider profile file extension');
  const profile = await readYaml(path);
  const fields = 'id display_name description annotations resource_version category credentials discovery';
  onlyFields(profile, [...fields.split(' '), 'endpoints', 'binaries']);
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(profile.id) || !profile.display_name)
    throw invalid('bad id or display_name');
  return profile;
}

export function providerCommands(store) {
  const profileOf = (id) => {
    const profile = store.get('profiles', id);
    if (!profile) throw notFound('provider profile not found');
    return profile;
  };

  function credentials(type, keys = []) {
    const declared = profileOf(type).credentials.flatMap((credential) => credential.env_vars);
    const entries = keys.map((given) => {
      const [, key, value = process.env[key]] = /^([^=]*)(?:=(.*))?$/s.exec(given);
      if (!value?.trim()) {
        throw cliError(`--credential ${key} requires local env var '${key}' to be set to a non-empty value`);
      }
      if (!declared.includes(key))
        throw invalid(`provider credentials are not declared by profile '${type}': ${key}`);
      return [key, value];
    });
    return Object.fromEntries(entries);
  }

  return {
    'profile import': {
      changes: true,
      options: { file },
      async run({ flags }) {
        const profile = await readProfile(flags.file);
        if (store.get('profiles', profile.id)) {
          const problem = `profile=${profile.id} field=id custom provider profile '${profile.id}' already exists`;
          throw new Refusal(
            `Provider profile diagnostics:\n  error ${flags.file} ${problem}\nprovider profile import failed`,
          );
        }
        store.put('profiles', profile.id, {
          category: 'other',
          endpoints: [],
          binaries: [],
          ...profile,
          resource_version: 1,
        });
        console.log('Imported 1 provider profile.');
      },
    },
    'profile update': {
      changes: true,
      options: { file },
      operands: [1, 1],
      async run({ flags, operands: [id] }) {
        const [profile, { resource_version: current }] = [await readProfile(flags.file), profileOf(id)];
        if (profile.id !== id) throw invalid('the id of a profile cannot change');
        if (!profile.resource_version) throw invalid('an update requires a non-zero resource_version');
        if (profile.resource_version !== current) {
          throw invalid(`provider profile was modified concurrently (current resource_version: ${current})`);
        }
        store.put('profiles', id, { ...profile, resource_version: current + 1 });
        console.log('Updated provider profile.');
      },
    },
    'profile export': {
      options: { output },
      operands: [1, 1],
      run: ({ operands: [id] }) => console.log(JSON.stringify({ ...profileOf(id), source: 'user' }, null, 2)),
    },
    'profile list': { options: { output }, run: () => console.log(JSON.stringify(store.all('profiles'))) },
    'provider create': {
      changes: true,
      options: { name: text, type: text, credential: texts },
      run({ flags: { name, type, credential } }) {
        const provider = { id: randomUUID(), name, type, credentials: credentials(type, credential) };
        if (store.get('providers', name)) throw exists('provider already exists');
        store.put('providers', name, { ...provider, resource_version: 1 });
        console.log(`✓ Created provider ${name}`);
      },
    },
    'provider update': {
      changes: true,
      options: { credential: texts, wait: { type: 'boolean' } },
      operands: [1, 1],
      run({ flags, operands: [name] }) {
        const provider = store.get('providers', name);
        if (!provider) throw cliError('provider update lookup failed (Some requested entity was not found)');
        Object.assign(provider.credentials, credentials(provider.type, flags.credential));
        store.put('providers', name, { ...provider, resource_version: provider.resource_version + 1 });
        console.log(`Provider mutation ${randomUUID()} persisted; no attached sandboxes were selected.`);
      },
    },
    'provider get': {
      operands: [1, 1],
      run({ operands: [name] }) {
        const provider = store.get('providers', name);
        if (!provider) throw notFound('provider not found');
        console.log(`Provider:\n\n  Id: ${provider.id}\n  Name: ${name}\n  Type: ${provider.type}`);
        console.log(`  Resource version: ${provider.resource_version}`);
        console.log(
          `  Credential keys: ${Object.keys(provider.credentials).join(', ')}\n  Config keys: <none>`,
        );
      },
    },
    'provider list': {
      options: { output, 'page-token': text },
      run({ flags }) {
        const { items, next_page_token } = page(store, store.names('providers'), flags);
        const providers = items
          .flatMap((name) => store.get('providers', name) ?? [])
          .map(({ credentials, ...provider }) => ({
            ...provider,
            credential_keys: Object.keys(credentials),
          }));
        console.log(JSON.stringify({ providers, next_page_token }, null, 2));
      },
    },
    'provider delete': {
      changes: true,
      operands: [1, 1],
      run({ operands: [name] }) {
        const users = store.all('sandboxes').filter((sandbox) => sandbox.providers.includes(name));
        if (users.length > 0) {
          throw precondition(
            `provider '${name}' is attached to sandbox(es): ${users.map((user) => user.name)}`,
          );
        }
        console.log(
          store.get('providers', name) ? `✓ Deleted provider ${name}` : `! Provider ${name} not found`,
        );
        store.remove('providers', name);
      },
    },
  };
}
