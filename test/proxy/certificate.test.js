import { X509Certificate, generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAddress } from '../../src/base/address.js';
import { authorityCertificate, serverCertificate } from '../../src/proxy/listener/certificate.js';

const party = (name) => ({ name, ...generateKeyPairSync('ec', { namedCurve: 'P-256' }) });

test("OpenSSL reads each host's certificate as issued by the authority, for that host alone", () => {
  const [authority, server] = [party('authority'), party('server')];
  const root = new X509Certificate(authorityCertificate(authority));
  expect([root.ca, root.verify(authority.publicKey)]).toEqual([true, true]);
  const long = Array(4).fill('a'.repeat(60)).join('.');
  const names = fc.oneof(
    fc.domain(),
    fc.ipV4(),
    fc.ipV6().map((ip) => `[${ip}]`),
    fc.constantFrom(long, '[::1]'),
  );
  fc.assert(
    fc.property(names, (name) => {
      const { host } = parseAddress(name, 'host');
      const leaf = new X509Certificate(serverCertificate(host, server, authority));
      expect([leaf.ca, leaf.checkIssued(root), leaf.verify(root.publicKey)]).toEqual([false, true, true]);
      expect(/:|^[\d.]+$/.test(host) ? leaf.checkIP(host) : leaf.checkHost(host)).toBe(host);
      expect(leaf.checkHost('other.example.com')).toBeUndefined();
      expect(leaf.checkPrivateKey(server.privateKey)).toBe(true);
      expect(Date.parse(leaf.validFrom) < Date.now() && Date.now() < Date.parse(leaf.validTo)).toBe(true);
    }),
    { seed: 5, numRuns: 200 },
  );
});
