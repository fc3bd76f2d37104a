import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FIELDS } from '../../src/config/fields.js';
import { loadInstance } from '../../src/config/load.js';
import { parseJson } from '../../src/base/json.js';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { fault, project } from './support.js';

describe('files as people save them', () => {
  test('a BOM, CRLF, capitals and stray spaces change nothing', () => {
    const untidy = {
      ...DW_JSON,
      hostname: ` HTTPS://${DW_JSON.hostname}/on/demandware.store `,
      'short-code': 'KV7KZM78 ',
    };
    const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    project(
      {
        'dw.json': windows(JSON.stringify(untidy, null, '\t')),
        '.env': windows(
          'SFCC_SITE_ID = a \n  # a comment\n\tSFCC_CODE_VERSION=b\nSFCC_CIP_HOST=  \nstray\nexport MRT_PROJECT="c#" # d\n',
        ),
      },
      { home: { '.config/b2c/safety.json': windows('{\n"level": "read-only"\n}') } },
    );
    const { settings, safety, warnings } = loadInstance();
    expect(settings).toMatchObject({
      hostname: DW_JSON.hostname,
      shortCode: 'kv7kzm78',
      siteId: 'a',
      codeVersion: 'b',
      mrtProject: 'c#',
    });
    expect([settings.cipHost, safety.level, warnings]).toEqual([undefined, 'READ_ONLY', []]);
  });

  test('a value of several lines in .env hides nothing after it', () => {
    project({
      '.env': `KEY="one\n  two\nthree" # key\nEMPTY=\n# it's "old"\nSFCC_SITE_ID="a"\n#SFCC_SITE_ID=b`,
    });
    expect(loadInstance().settings).toEqual({ siteId: 'a' });
  });

  test('UTF-16 is refused by name', () => {
    project({ '.env': Buffer.from('\ufeffSFCC_SITE_ID=a', 'utf16le') });
    expect(fault()).toMatch(/\.env is not UTF-8/);
  });

  test('a key that is nearly right draws a warning', () => {
    project({ 'dw.json': { Hostname: 'a.example.com', client_id: 'a', cartridge: ['a'], p12: 'a' } });
    expect(loadInstance().warnings).toEqual([
      expect.stringMatching(/Hostname .* Did you mean hostname\?/),
      expect.stringMatching(/Did you mean client-id\?/),
    ]);
  });
});

describe('faults name the file, the key and the fix, and show no secret', () => {
  test.each([
    ['{\n "password": s3cr3t\n}', /dw\.json is not valid JSON: line 2, column 14\. .*double quotes/],
    ['{"password": "s3cr3t",}', /line 1, column 23\. .*comma/],
    ['{ // s3cr3t\n}', /line 1, column 3\. .*comment/],
    ['', /dw\.json is empty/],
    ['['.repeat(200_000), /not valid JSON/],
    ['["s3cr3t"]', /does not hold a JSON object/],
    [{ configs: { a: 's3cr3t' } }, /configs is not a list/],
    [
      { configs: [{ active: true, hostname: 'me:s3cr3t@example.com' }] },
      /configs\[0\]\.hostname is not a host/,
    ],
    [{ hostname: '*.s3cr3t.example.com' }, /hostname is not a host/],
    [{ 'short-code': 's3cr3t.example.com/' }, /short-code is not a short code/],
    [{ 'tenant-id': 's3cr3t_*' }, /tenant-id is not a tenant id/],
    [{ 'mrt-origin': 'http://s3cr3t.example.com' }, /mrt-origin is not an https address/],
    [{ password: 's3cr3t\r' }, /password holds a line break/],
    [{ password: ['s3cr3t'] }, /password is not text/],
    [{ 'code-version': 1.1 }, /code-version is not text/],
    [{ 'site-id': 's3cr3t'.repeat(2000) }, /site-id is longer than/],
    [{ 'user-auth': true, 'auth-methods': ['basic'] }, /exclude each other/],
  ])('case %#', (content, message) => {
    project({ 'dw.json': content });
    expect(fault()).toMatch(message);
    expect(fault()).not.toContain('s3cr3t');
  });

  test.each(['config', 'projectDirectory', 'dotenvFile', 'credentialsFile'])('a missing %s', (option) => {
    project({ 'dw.json': DW_JSON });
    expect(fault({ [option]: 'nowhere' })).toMatch(/^--[a-z-]+ names .*nowhere, which does not exist/);
  });

  test('any value of any key is refused or arrives as one line of text', () => {
    const space = project();
    const hostile = fc.constantFrom(`a'"b`, '$(id)', '{{x}}', 'a\nb', '*', '\u001b[2J');
    const property = fc.property(
      fc.constantFrom(...Object.keys(FIELDS)),
      fc.oneof(hostile, fc.jsonValue()),
      (key, value) => {
        writeFiles(space.project, { 'dw.json': { [key]: value } });
        let instance;
        try {
          instance = loadInstance();
        } catch (error) {
          return error.exitCode === 2 && error.message.includes(key);
        }
        const { settings, preferences, secrets } = instance;
        const { hostname = '', shortCode = '', tenantId = '' } = settings;
        const isLine = (text) => /^\P{Cc}+$/u.test(text);
        return (
          Object.values({ ...settings, ...preferences, ...secrets }).every(isLine) &&
          /^[\w.:[\]-]*$/.test(hostname + shortCode + tenantId)
        );
      },
    );
    fc.assert(property, { seed: 2, numRuns: 600 });
  });

  test('JSON that is cut short gets a place, and is never quoted', () => {
    const json = JSON.stringify(DW_JSON, null, 2);
    for (let end = 1; end < json.length; end++)
      expect(() => parseJson(json.slice(0, end), 'x')).toThrow(
        /^x is not valid JSON: line \d+, column \d+\.$/,
      );
  });
});
