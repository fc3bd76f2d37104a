import { X509Certificate, generateKeyPairSync } from 'node:crypto';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { authorityCertificate, serverCertificate } from '../../src/local/proxy/certificate.js';
import { workspace } from '../support/cli.js';

const newKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });

test.for([
  ['shop.example.com', 'hostname'],
  [`${'a'.repeat(60)}.`.repeat(3) + 'example.com', 'hostname'],
  ['192.0.2.1', 'ip'],
  ['::1', 'ip'],
  ['2001:db8::', 'ip'],
  ['2001:db8::a:0:1', 'ip'],
  ['2001:db8:1:2:3:4:5:6', 'ip'],
])("the certificate for %s passes OpenSSL's strict check, for that host alone", async ([host, kind]) => {
  const [authority, keys] = [newKeys(), newKeys()];
  const input = serverCertificate(host, keys, authority);
  const { project: cwd } = workspace({ 'ca.pem': authorityCertificate(authority) });
  const strict = ['verify', '-x509_strict', '-check_ss_sig', '-purpose', 'sslserver', '-CAfile', 'ca.pem'];
  const verify = (...name) => execa('openssl', [...strict, ...name], { cwd, input });
  await verify(`-verify_${kind}`, host);
  await expect(verify('-verify_hostname', 'other.example.com')).rejects.toThrow(/mismatch/);
  expect(new X509Certificate(input).ca).toBe(false);
});
