import { linkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { secretsIn } from '../../src/sandbox/folders/hiding.js';
import { scanProject } from '../../src/sandbox/folders/scan.js';
import { kindByName, withoutLogins } from '../../src/sandbox/secret-files.js';
import { workspace } from '../support/cli.js';

const ORIGINALS = {
  configuration:
    'dw.json .dw.json dw_prod.json dw.js dw.cjs dw.prod.js dw-staging.js prod.env.local .env .env.local prod.env .mobify auth-sessions.json',
  key: 'id_rsa id_dsa id_ed25519_github _netrc .pypirc deploy.ppk client.p12 server.key key.pem .netrc .git-credentials',
};
/** How programs name a copy. STEM and EXT are the parts of the name, and NAME is all of it. */
const COPIES = [
  ...['NAME', 'STEM copyEXT', 'STEM copy 2EXT', 'STEM 2EXT', 'STEM - CopyEXT', 'STEM - Kopie (2)EXT'],
  ...['STEM (1)EXT', 'STEM(1)EXT', 'STEM-1EXT', 'STEM (another copy)EXT', 'Copy of NAME', 'NAME (1)'],
  ...['#NAME#', 'NAME~', 'NAME.~2~', '.NAME.swp', 'NAME.bak', 'NAME.orig', 'NAME.save.1', 'NAME___jb_old___'],
  ...['NAME.crdownload', 'NAME.txt', '._NAME', 'STEM copyEXT.bak'],
];

test.each(COPIES)('a secret file is known by the name %s, in any letter case', (copy) => {
  for (const [kind, names] of Object.entries(ORIGINALS)) {
    for (const name of names.split(' ')) {
      const [, stem, extension = ''] = /^(.+?)(\.\w+)?$/.exec(name);
      const copied = copy.replace('NAME', name).replace('STEM', stem).replace('EXT', extension);
      expect([copied, kindByName(copied), kindByName(copied.toUpperCase())]).toEqual([copied, kind, kind]);
    }
  }
});

test("npm's settings are shown, and their copies are not", () => {
  const copies = ['.npmrc.bak', '.npmrc copy', '.npmrc~', '..npmrc.swp', '.yarnrc (1).yml'];
  expect(['.npmrc', '.yarnrc.yml', '.npmrc.example', ...copies].filter(kindByName)).toEqual(copies);
});

test('ordinary files are not taken for secrets', () => {
  const names =
    `dwell.js dwell.json dw-mock.js dw.test.js dw.system.Site.js id_rsa_work.pub dw.d.ts hardware.json env.js next.env.d.ts webpack.env.js
    id_rsa.pub cacert.pem hot.keys.js key.js package.json`.split(/\s+/);
  expect(names.filter(kindByName)).toEqual([]);
});

test('a login is taken out of .npmrc, but the name of a variable stays', () => {
  const named = '//npm.example.com/:_authToken=${NPM_TOKEN}\n';
  expect(withoutLogins(`${named}//b.example.com/:_authToken=s3cr3t`)).toBe(named);
  const yarn = 'npmAuthToken: "${NPM_TOKEN:-}"\nnpmScopes:\n  shop:\n    npmAuthToken: ';
  expect(withoutLogins(`${yarn}s3cr3t\n`)).toBe(`${yarn}''\n`);
});

test('a folder hides its secret files, their hard links, .ssh and the logins of its settings', () => {
  const { project } = workspace({
    'a/dw copy.json': 's3cr3t',
    '.ssh/config': 's3cr3t',
    '.npmrc': 'fund=false\n_auth=s3cr3t',
    'app.js': '',
  });
  linkSync(join(project, 'a/dw copy.json'), join(project, 'notes'));
  const { hidden } = secretsIn([scanProject(project, [])]);
  expect(Object.fromEntries(hidden.map(({ path, content }) => [relative(project, path), content]))).toEqual({
    'a/dw copy.json': '{}\n',
    '.ssh': undefined,
    '.npmrc': 'fund=false\n',
    notes: '',
  });
});
