// The registries that the user's own npm and pip are set up for, opened for reading. Their logins stay outside.
import {
  type Address,
  distinctAddresses,
  isLoopback,
  parseAddress,
  sameAddress,
} from '../../base/address.js';
import { npmConfig } from '../../base/host/registries/npm.js';
import { pipConfig } from '../../base/host/registries/pip.js';
import { withoutUrlLogins } from '../../base/redaction.js';
import type { OwnHost, OwnSecret, RequestPattern } from '../../catalog/own-host.js';

export interface Preset {
  hosts: OwnHost[];
  /** By variable. */
  secrets: Record<string, string>;
  /** What leads the tool inside to the registry. `${NAME}` stands for a secret's placeholder. */
  env: Record<string, string>;
  npmrc?: string;
}

interface Registry {
  url: URL;
  login?: { value: string; variable: string; prefix?: string };
}

/** `npm install` ends with an audit, which reads by POST. */
const NPM_AUDIT = ['advisories/bulk', 'audits/quick'].map((resource) => ({
  method: 'POST',
  path: `/**/-/npm/v1/security/${resource}`,
}));

const addressOf = ({ url }: Registry): Address => parseAddress(url.origin, 'The registry');
const webUrl = (text: string): URL[] => (/^https?:/i.test(text) && URL.canParse(text) ? [new URL(text)] : []);
const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** A login counts for its whole host, where packages' files may lie anywhere, unless the host has several. */
function opened(registries: Registry[], allow: RequestPattern[] = []): Pick<Preset, 'hosts' | 'secrets'> {
  const hosts = distinctAddresses(registries.map(addressOf)).map((address): OwnHost => {
    const here = registries.filter((registry) => registry.login && sameAddress(addressOf(registry), address));
    const secrets = here.flatMap(({ url, login }): OwnSecret[] => {
      const path = here.length > 1 ? url.pathname.replace(/\/?$/, '/**') : '/**';
      const plainHttp = url.protocol === 'http:' && isLoopback(address.host);
      return login
        ? [{ variable: login.variable, header: 'authorization', prefix: login.prefix, path, plainHttp }]
        : [];
    });
    return { ...address, level: 'READ_ONLY', allow, secrets };
  });
  const logins = registries.flatMap(({ login }) => login ?? []);
  return { hosts, secrets: Object.fromEntries(logins.map(({ variable, value }) => [variable, value])) };
}

/** As npm finds it: under the registry's own path, or else the nearest one above. */
function npmLogin(url: URL, entries: Map<string, string>): { value: string; prefix: string } | undefined {
  if (url.password)
    return { value: base64(decodeURIComponent(`${url.username}:${url.password}`)), prefix: 'Basic ' };
  for (
    let key = `//${url.host}${url.pathname.replace(/\/?$/, '/')}`;
    key !== '//';
    key = key.replace(/([^/]+|\/)$/, '')
  ) {
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map((name) =>
      entries.get(`${key}:${name}`),
    );
    if (token) return { value: token, prefix: 'Bearer ' };
    if (auth) return { value: auth, prefix: 'Basic ' };
    if (user && password)
      return { value: base64(`${user}:${Buffer.from(password, 'base64').toString()}`), prefix: 'Basic ' };
  }
  return undefined;
}

function npmPreset(): Preset {
  const { entries } = npmConfig();
  const named = [...entries].filter(([key]) => /^(@[^:]+:)?registry$/.test(key));
  const urls = [...new Set(named.map(([, url]) => url.replace(/\/?$/, '/')))].flatMap(webUrl);
  const registries = urls.map((url, index): Registry => {
    const login = npmLogin(url, entries);
    return { url, login: login && { ...login, variable: `B2C_NPM_TOKEN_${index + 1}` } };
  });
  const lines = [
    ...named.map(([key, url]) => `${key}=${withoutUrlLogins(url)}`),
    ...registries.flatMap(({ url, login }) =>
      login
        ? `//${url.host}${url.pathname}:${login.prefix === 'Basic ' ? '_auth' : '_authToken'}=\${${login.variable}}`
        : [],
    ),
    'update-notifier=false',
  ];
  return { ...opened(registries, NPM_AUDIT), env: {}, npmrc: `${lines.join('\n')}\n` };
}

function pypiPreset(): Preset {
  const { options, defaultIndex, defaultFiles } = pipConfig();
  const indexes = [
    options.get('index-url') ?? defaultIndex,
    ...(options.get('extra-index-url')?.split(/\s+/) ?? []),
  ];
  const registries = indexes.flatMap(webUrl).map((url, index): Registry => {
    const value = decodeURIComponent(url.password);
    return { url, login: value ? { value, variable: `B2C_PYPI_TOKEN_${index + 1}` } : undefined };
  });
  const [first = '', ...others] = registries.map(({ url, login }) => {
    const user = login ? `${url.username}:\${${login.variable}}@` : '';
    return `${url.protocol}//${user}${url.host}${url.pathname}`;
  });
  const env = {
    PIP_INDEX_URL: first,
    PIP_EXTRA_INDEX_URL: others.join(' '),
    PIP_TRUSTED_HOST: options.get('trusted-host') ?? '',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };
  // A mirror often leaves the files where they are.
  const files = webUrl(defaultFiles).map((url) => ({ url }));
  return {
    ...opened([...registries, ...files]),
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
  };
}

export const PRESETS = { npm: npmPreset, pypi: pypiPreset };
