import { expect } from 'vitest';
import { WEBDAV, makeCertificate } from '../support/b2c-server.js';
import { workspace } from '../support/cli.js';
import { companyProxy } from '../support/company-proxy.js';
import { sandbox, sandboxTest } from '../support/sandbox.js';

const HOSTS = ['dev.example.com', 'cloud.example.com', 'logs.example.com'];

/** A sandbox whose hosts only the company's proxy can find. */
async function behindProxy({ isTls } = {}) {
  const place = makeCertificate(workspace().root, 'shop', 'ec', HOSTS);
  const box = await sandbox({ place });
  const [hostname, mrt] = HOSTS;
  box.configure({ hostname, 'account-manager-host': hostname, 'mrt-origin': `https://${mrt}` });
  const port = new URL(box.server.url).port;
  const tls = isTls ? makeCertificate(box.root, 'proxy') : undefined;
  const company = await companyProxy(Object.fromEntries(HOSTS.map((host) => [`${host}:443`, port])), tls);
  return { ...box, company, env: { HTTPS_PROXY: company.url, SSL_CERT_FILE: tls?.cert } };
}

for (const isTls of [false, true]) {
  sandboxTest(
    `requests and WebSockets leave through an ${isTls ? 'https' : 'http'} proxy, whose login stays outside`,
    async () => {
      const { sh, company, env } = await behindProxy({ isTls });
      const { stdout, stderr } = await sh(
        `dav "$B2C${WEBDAV}/Logs/"
       T=$(curl -sS -X POST -H "Authorization: Bearer $MRT_API_KEY" https://cloud.example.com/api/projects/p/target/e/jwt/ | cut -d'"' -f4)
       curl -sN -m 2 -H 'Connection: Upgrade' -H 'Upgrade: websocket' "https://logs.example.com/?access_token=$T" | grep -ao 'log line'
       call https://other.example.com/; call https://denied.example.com/; env`,
        ['--allow-host', 'other.example.com', '--env', 'ALL_PROXY', '--env', 'npm_config_proxy', '--debug'],
        { env: { ...env, ALL_PROXY: company.url, npm_config_proxy: company.url } },
      );
      expect(stdout).toMatch(
        /^200\nlog line\n.*the proxy .* refused the connection with the status 403.*\n502\n.*\n403\n/,
      );
      expect(stdout + stderr).not.toMatch(/pr0xy|Basic /);
      expect(company.targets).toEqual([...HOSTS, 'other.example.com'].map((host) => `${host}:443`));
    },
  );
}

sandboxTest('doctor names the proxy, and what keeps it from working', async () => {
  const { b2c, company, server } = await behindProxy();
  const ask = async (env) => {
    const { stdout } = await b2c(['agent', 'doctor', '--json'], { env });
    expect(stdout).not.toContain('pr0xy');
    return JSON.parse(stdout).checks.find(({ name }) => name === 'proxy');
  };
  const HTTPS_PROXY = company.url;
  expect(await ask({ HTTPS_PROXY, SSL_CERT_FILE: server.ca, NO_PROXY: 'cloud.example.com' })).toMatchObject({
    status: 'ok',
    detail: expect.stringMatching(
      /with a login.*\nReached directly: cloud.example.com.\ndev.example.com answers/,
    ),
  });
  expect((await ask({ HTTPS_PROXY })).fix).toContain('NODE_EXTRA_CA_CERTS');
  expect((await ask({ HTTPS_PROXY: company.host })).detail).toContain('wants a login');
  expect((await ask({ HTTPS_PROXY: 'socks5://me:pr0xy@localhost' })).status).toBe('failed');
});
