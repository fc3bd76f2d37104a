// The commands of the OpenShell stand-in that make, change and delete sandboxes.
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { cliError, invalid, notFound, precondition } from './gateway-errors.js';
import { boundProviders, checkLiveChange, checkPolicy, readYaml, withBaseline } from './gateway-policy.js';
import { Refusal, flag, page, text, texts } from './store.js';

const output = { ...text, short: 'o' };
const LABEL_PART = '[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?';
const LABEL = new RegExp(`^([a-z0-9.-]+/)?${LABEL_PART}=(${LABEL_PART})?$`);
const VARIABLE = /^(?!OPENSHELL_)[A-Za-z_]\w{0,255}=[^\r\n]{0,8192}$/;

export function pairs(list = [], form = VARIABLE) {
  const bad = list.find((pair) => !form.test(pair));
  if (bad) throw invalid(`invalid KEY=VALUE: ${bad}`);
  return Object.fromEntries(list.map((pair) => pair.split(/=(.*)/s, 2)));
}

export function sandboxOf(store, name) {
  const sandbox = store.get('sandboxes', name);
  if (!sandbox) throw notFound('sandbox not found');
  return sandbox;
}

/** Image, environment and providers are not in the JSON. */
function listed({ id, name, labels, phase, policyVersion, unloaded, neverRan, created_at, conditions = [] }) {
  return {
    id,
    name,
    workspace: 'default',
    labels,
    annotations: {},
    created_at,
    phase,
    conditions,
    current_policy_version: neverRan ? 0 : unloaded ? policyVersion - 1 : policyVersion,
  };
}

export function sandboxCommands(store) {
  const save = (sandbox) => store.put('sandboxes', sandbox.name, sandbox);
  const print = (value) => console.log(JSON.stringify(value, null, 2));
  const destroy = (name) => {
    store.remove('sandboxes', name);
    rmSync(store.inSandbox(name, '/'), { recursive: true, force: true });
    rmSync(store.logFile(name), { force: true });
  };
  const attachment = (verb, change) => ({
    changes: true,
    options: { wait: flag },
    operands: [2, 2],
    run({ flags, operands: [name, provider] }) {
      const sandbox = sandboxOf(store, name);
      const providers = change(
        sandbox.providers.filter((other) => other !== provider),
        provider,
      );
      try {
        if (!store.get('providers', provider)) throw notFound('provider not found');
        checkPolicy(sandbox.policy, providers);
      } catch {
        throw cliError(
          `provider ${verb} failed (The system is not in a state required for the operation's execution)`,
        );
      }
      save({ ...sandbox, providers });
      const bound = boundProviders(sandbox.policy);
      if (flags.wait && !providers.every((attached) => bound.includes(attached)))
        throw cliError('provider readiness wait did not complete: withheld (credentials_withheld)');
    },
  });

  return {
    'sandbox create': {
      changes: true,
      options: {
        ...{ name: text, from: text, policy: text, provider: texts, env: texts, label: texts, output },
        ...{ detach: flag, 'no-auto-providers': flag, 'no-credential-warnings': flag },
      },
      async run({ flags: { name, from, provider: providers = [], ...flags } }) {
        if (name.length > 19) throw invalid(`name exceeds maximum length (${name.length} > 19)`);
        if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) throw invalid('invalid sandbox name');
        if (store.get('sandboxes', name)) throw cliError(`sandbox '${name}' already exists`);
        const missing = providers.find((provider) => !store.get('providers', provider));
        if (missing) {
          throw cliError(
            `provider '${missing}' not found and no provider profile named '${missing}' is available.`,
          );
        }
        const given = await readYaml(flags.policy);
        checkPolicy(given, providers);
        const { remote, createError, created, publicImages = [] } = store.config();
        const pulled = store.get(remote ? 'registry' : 'images', from) || publicImages.includes(from);
        const error = createError ?? (pulled ? undefined : `failed to pull image ${from}`);
        const policy = withBaseline(given);
        save({
          ...{ id: randomUUID(), name, image: from, providers, policy, settings: {} },
          ...{ env: pairs(flags.env), labels: pairs(flags.label, LABEL), phase: error ? 'Error' : 'Ready' },
          policyVersion: isDeepStrictEqual(policy, given) ? 1 : 2,
          ...(error && { neverRan: true }),
          ...created,
        });
        mkdirSync(store.inSandbox(name, '.'), { recursive: true });
        if (error) throw cliError(error);
        console.log(`Created sandbox: ${name}`);
      },
    },
    'sandbox get': {
      options: { output },
      operands: [1, 1],
      run({ flags, operands: [name] }) {
        const found = sandboxOf(store, name);
        if (found.unseenPolls) {
          save({ ...found, unseenPolls: found.unseenPolls - 1 });
          throw notFound('sandbox not found');
        }
        if (found.pollsLeft === 0) destroy(name);
        else if (found.pollsLeft) save({ ...found, pollsLeft: found.pollsLeft - 1 });
        const sandbox = sandboxOf(store, name);
        const policy_source = store.config().globalPolicy ? 'global' : 'sandbox';
        if (flags.output) print({ ...listed(sandbox), policy: sandbox.policy, policy_source });
        else console.log(`Sandbox:\n\n  Id: ${sandbox.id}\n  Name: ${name}\n  Phase: ${sandbox.phase}`);
      },
    },
    'sandbox list': {
      options: { output, names: flag, selector: text, 'page-size': text, 'page-token': text },
      run({ flags }) {
        const selector = Object.entries(pairs(flags.selector?.split(','), LABEL));
        const all = store
          .all('sandboxes')
          .filter(({ labels }) => selector.every(([k, v]) => labels[k] === v));
        const { items, next_page_token } = page(store, all, flags);
        const sandboxes = items.map(listed);
        if (flags.names) for (const { name } of sandboxes) console.log(name);
        else print({ sandboxes, next_page_token });
      },
    },
    'sandbox start': {
      changes: true,
      operands: [1, 1],
      run({ operands: [name] }) {
        const { conditions, ...sandbox } = sandboxOf(store, name);
        const shellFailed = conditions?.[0]?.reason === 'MainProcessFailed';
        if (!['Ready', 'Stopped', 'Completed'].includes(sandbox.phase) && !shellFailed)
          throw precondition('this sandbox cannot be started');
        save({ ...sandbox, phase: 'Ready' });
      },
    },
    'sandbox stop': {
      changes: true,
      operands: [1, 1],
      run({ operands: [name] }) {
        const sandbox = sandboxOf(store, name);
        if (sandbox.neverRan || store.config().dockerDown)
          throw precondition('this sandbox cannot be stopped');
        save({ ...sandbox, conditions: undefined, phase: 'Stopped' });
      },
    },
    'sandbox delete': {
      changes: true,
      operands: [1, 1],
      run({ operands: [name] }) {
        const [sandbox, { pendingDeletePolls }] = [store.get('sandboxes', name), store.config()];
        if (!sandbox) return console.log(`✓ Sandbox ${name} already deleted`);
        if (pendingDeletePolls) save({ pollsLeft: pendingDeletePolls, ...sandbox, phase: 'Deleting' });
        else destroy(name);
        console.log(
          pendingDeletePolls
            ? `✓ Sandbox ${name} deletion accepted; cleanup is pending`
            : `✓ Deleted sandbox ${name}`,
        );
      },
    },
    'sandbox provider attach': attachment('attachment', (others, provider) => [...others, provider]),
    'sandbox provider detach': attachment('detachment', (others) => others),
    'sandbox provider list': {
      options: { output, 'page-token': text },
      operands: [1, 1],
      run({ flags, operands: [sandbox] }) {
        const providers = sandboxOf(store, sandbox).providers.map((name) => {
          const { type, credentials } = store.get('providers', name);
          return { name, type, credential_keys: Object.keys(credentials), config_keys: [] };
        });
        const { items, next_page_token } = page(store, providers, flags);
        print({ providers: items, next_page_token });
      },
    },
    'policy set': {
      changes: true,
      options: { policy: text, wait: flag, timeout: text },
      operands: [1, 1],
      async run({ flags, operands: [name] }) {
        const [sandbox, policy] = [sandboxOf(store, name), await readYaml(flags.policy)];
        if (store.config().globalPolicy) throw invalid('policy is managed globally');
        checkPolicy(policy, sandbox.providers);
        checkLiveChange(sandbox.policy, policy);
        const version = sandbox.policyVersion;
        if (isDeepStrictEqual(policy, sandbox.policy))
          return console.error(`· Policy unchanged (version ${version})`);
        const { unloaded } = store.config();
        save({ ...sandbox, policy, policyVersion: version + 1, unloaded });
        if (unloaded)
          throw new Refusal(`✗ Policy version ${version + 1} did not load`, unloaded === 'failed' ? 1 : 124);
        console.error(`✓ Policy version ${version + 1} loaded (active version: ${version + 1})`);
      },
    },
    'policy get': {
      options: { base: flag, full: flag, rev: text, output },
      operands: [1, 1],
      run({ flags, operands: [name] }) {
        const { policy, policyVersion: version, unloaded = 'loaded' } = sandboxOf(store, name);
        const policy_source = store.config().globalPolicy ? 'global' : 'sandbox';
        const header = {
          scope: 'sandbox',
          sandbox: name,
          version,
          active_version: version,
          status: flags.rev ? unloaded : 'effective',
          policy_source,
        };
        print(flags.base || flags.full ? { ...header, policy } : header);
      },
    },
    // The gateway's value beats the sandbox's.
    'settings get': {
      options: { global: flag, json: flag },
      operands: [0, 1],
      run({ flags, operands: [name] }) {
        const { settings: global = {} } = store.config();
        if (flags.global) return print({ scope: 'global', settings: global });
        const scoped = (values, scope) =>
          Object.entries(values).map(([key, value]) => [key, { scope, value }]);
        const all = [...scoped(sandboxOf(store, name).settings, 'sandbox'), ...scoped(global, 'global')];
        print({ sandbox: name, settings: Object.fromEntries(all) });
      },
    },
    'settings set': {
      changes: true,
      options: { key: text, value: text },
      operands: [1, 1],
      run({ flags: { key, value }, operands: [name] }) {
        const sandbox = sandboxOf(store, name);
        if (key !== 'ocsf_json_enabled') throw invalid(`unknown setting key '${key}'`);
        save({ ...sandbox, settings: { ...sandbox.settings, [key]: value } });
        console.log(`✓ Set sandbox setting ${key}=${value} for ${name} (revision 1)`);
      },
    },
  };
}
