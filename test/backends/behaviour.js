// What holds in every sandbox whose requests pass our proxy. Each back end runs these same tests.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { jsonLines } from '../support/audit.js';
import { OCAPI, WEBDAV, makeCertificate } from '../support/b2c-server.js';
import { workspace } from '../support/cli.js';
import { Instance } from '../support/instance/instance.js';
import { zipOf } from '../support/instance/zip.js';
import { printed } from '../support/sandbox.js';

/**
 * `start({flags, files, config, ...forTheStandIn})` gives a sandbox `{name, server, b2c, sh(script)}`. It has the
 * `flags` of setup and `agent run`, and its scripts have the helpers of support/sandbox.js.
 */
export function describeBehaviour(backEnd, start) {
  describe(backEnd, () => {
    test('no secret and no real token is inside, and a sealed token lasts to the next run', async () => {
      const { sh, server } = await start({ flags: ['--safety-level', 'READ_ONLY'] });
      const first = await sh(`token | tee ~/token; echo; env; dav "$B2C${WEBDAV}/Logs/"`);
      expect(first.stdout).toMatch(/^eyJ.*b2c_sealed_[^]*\n200$/);
      expect(first.stdout).not.toContain('s3cr3t');
      const second = await sh(`for method in GET DELETE; do
        status -X $method -H "Authorization: Bearer $(cat ~/token)" "$B2C${OCAPI}/code_versions/v1"; done`);
      expect(second.stdout).toBe('200\n403');
      expect(second.stderr).toContain('2 requests, 1 allowed, 1 denied');
      expect(server.requests.at(-1).headers.authorization).toBe(`Bearer ${server.tokens[0]}`);
    });

    test('a client certificate is shown from the host', async () => {
      const { root } = workspace();
      const { cert, key } = makeCertificate(root, 'client');
      const certificate = join(root, 'client.p12');
      execFileSync('openssl', [
        'pkcs12',
        '-export',
        '-in',
        cert,
        '-inkey',
        key,
        '-out',
        certificate,
        '-passout',
        'pass:p12-s3cr3t',
      ]);
      const config = { certificate, 'certificate-passphrase': 'p12-s3cr3t' };
      const { sh } = await start({ flags: ['--safety-level', 'READ_ONLY'], config, clientCa: cert });
      expect((await sh(`dav "$B2C${WEBDAV}/Logs/"`)).stdout).toBe('200');
    });

    test('a JWT key signs on the host', async () => {
      const { cert, key } = makeCertificate(workspace().root, 'jwt', 'rsa');
      const config = { 'client-secret': undefined, 'jwt-cert-path': cert, 'jwt-key-path': key };
      const { sh } = await start({ flags: ['--safety-level', 'READ_ONLY'], config, jwtCert: cert });
      expect(
        (await sh(`status -H "Authorization: Bearer $(token)" "$B2C${OCAPI}/code_versions"`)).stdout,
      ).toBe('200');
    });

    test('a request waits for a confirmation on the host', async () => {
      const { sh, b2c, server } = await start({
        flags: [],
        config: { safety: { level: 'NO_DELETE', confirm: true } },
      });
      const running = sh(`dav -X DELETE "$B2C${WEBDAV}/Temp/a"`);
      const [, id] = await printed(running.stderr, /held as (\w+)/);
      const deletes = () => server.requests.filter(({ method }) => method === 'DELETE');
      expect(deletes()).toEqual([]);
      await b2c(['agent', 'approve', id]);
      expect((await running).stdout).toBe('204');
      expect(deletes()).toHaveLength(1);
    });

    test('an order arrives masked', async () => {
      const order = {
        order_no: '00001234',
        customer_info: { customer_name: 'Mira Castell', email: 'mira@example.com' },
      };
      const { sh } = await start({
        flags: ['--safety-level', 'READ_ONLY', '--customer-data', 'mask'],
        instance: new Instance({ documents: { 'orders/00001234': order } }),
      });
      const { stdout } = await sh(
        `curl -sS -H "Authorization: Bearer $(token)" "$B2C/s/RefArch/dw/shop/v25_6/orders/00001234"`,
      );
      expect(JSON.parse(stdout)).toMatchObject({
        order_no: '00001234',
        customer_info: { email: expect.any(String) },
      });
      expect(stdout).not.toMatch(/mira|castell/i);
    });

    test('a deploy stays in its scope, and is undone', async () => {
      const instance = new Instance({ files: { 'Cartridges/agent-1/app/a.js': 'before' } });
      const { sh, b2c, name } = await start({
        flags: ['--safety-level', 'NO_DELETE'],
        files: { '.openshell/guardrails.yaml': 'limits:\n  - codeVersions: ["agent-*"]\n' },
        instance,
      });
      const before = instance.snapshot();
      const deploy = async (files) => `zip="$B2C${WEBDAV}/Cartridges/code.zip"
        echo ${(await zipOf(files)).toString('base64')} | base64 -d | dav -T - "$zip" | grep 201 &&
        dav -d method=UNZIP "$zip" >/dev/null && dav -X DELETE "$zip" || echo refused\n`;
      const inScope = { 'agent-1/app/a.js': 'after', 'agent-1/app/b.js': 'new' };
      const { stdout, stderr } = await sh(
        (await deploy({ ...inScope, 'version1/a.js': 'no' })) + (await deploy(inScope)),
      );
      expect(stdout).toBe('refused\n201\n204');
      expect(String(instance.files.read('Cartridges/agent-1/app/a.js'))).toBe('after');

      const listed = jsonLines((await b2c(['changes', 'list', '--name', name, '--json'])).stdout);
      expect(listed).toMatchObject([{ what: expect.stringContaining('agent-1'), undoable: true }]);
      const undone = await b2c([.../To undo: b2c (.*)/.exec(stderr)[1].split(' '), '--yes']);
      expect(undone.exitCode, undone.stderr).toBe(0);
      expect(instance.snapshot()).toEqual(before);
    });

    test('when the proxy is killed in the middle of a write, both logs have it', async () => {
      const instance = new Instance({ files: { 'Temp/a': 'before' } });
      const { sh, b2c, name } = await start({ flags: ['--safety-level', 'NO_DELETE'], instance });
      const running = sh(
        `echo after | dav -T - "$B2C${WEBDAV}/Temp/a"; echo later | dav -T - "$B2C${WEBDAV}/Temp/b"`,
      );
      instance.intercept = async ({ method }, serve) => {
        const reply = await serve();
        if (method !== 'PUT') return reply;
        running.kill('SIGKILL');
        return undefined;
      };
      expect((await running).stdout).not.toMatch(/20\d/);
      instance.intercept = (_, serve) => serve();
      expect(instance.snapshot().files).not.toHaveProperty(['Temp/b']);

      const entries = jsonLines((await b2c(['audit', 'list', '--name', name, '--no-sync', '--json'])).stdout);
      expect(entries.map(({ action }) => action)).toContainEqual(expect.stringMatching(/^PUT .*\/Temp\/a$/));
      expect((await b2c(['audit', 'verify', '--name', name])).exitCode).toBe(0);
      const { stdout, stderr } = await b2c(['changes', 'list', '--name', name]);
      expect(stdout, stderr).toContain('Temp/a');
    });
  });
}
