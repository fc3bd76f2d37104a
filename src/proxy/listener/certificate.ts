// Writes the two kinds of X.509 certificate that the proxy needs (RFC 5280), with P-256 keys. It reads none.
// A general library for this took a quarter of the time that a sandbox needs to start.
import { type KeyObject, createHash, randomBytes, sign } from 'node:crypto';
import { isIPv4, isIPv6 } from 'node:net';

export interface Party {
  name: string;
  publicKey: KeyObject;
  privateKey: KeyObject;
}

const DAY_MS = 86_400_000;
const TAG = {
  ...{ boolean: 0x01, integer: 0x02, bits: 0x03, bytes: 0x04, oid: 0x06, text: 0x0c, utcTime: 0x17 },
  ...{
    sequence: 0x30,
    set: 0x31,
    version: 0xa0,
    extensions: 0xa3,
    keyId: 0x80,
    dnsName: 0x82,
    ipAddress: 0x87,
  },
};
/** Object identifiers, already encoded. */
const OID = {
  commonName: '550403',
  ecPublicKey: '2a8648ce3d0201',
  p256: '2a8648ce3d030107',
  ecdsaWithSha256: '2a8648ce3d040302',
  subjectKeyId: '551d0e',
  keyUsage: '551d0f',
  alternativeName: '551d11',
  basicConstraints: '551d13',
  authorityKeyId: '551d23',
  extendedKeyUsage: '551d25',
  serverAuth: '2b06010505070301',
};

/** One DER value: its tag, its length and its content. */
function value(tag: keyof typeof TAG, ...parts: (Buffer | number[])[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = content.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([TAG[tag], ...length]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => value('sequence', ...parts);
const oid = (name: keyof typeof OID): Buffer => value('oid', Buffer.from(OID[name], 'hex'));
const TRUE = value('boolean', [0xff]);
/** The first byte of a bit string counts the unused bits of its last. */
const MAY_SIGN_CERTIFICATES = value('bits', [2, 0b0000_0100]);
const MAY_SIGN_HANDSHAKES = value('bits', [7, 0b1000_0000]);

function nameOf({ name }: Party): Buffer {
  return sequence(value('set', sequence(oid('commonName'), value('text', Buffer.from(name)))));
}

function daysFromNow(days: number): Buffer {
  const digits = new Date(Date.now() + days * DAY_MS).toISOString().replace(/\D/g, '');
  return value('utcTime', Buffer.from(`${digits.slice(2, 14)}Z`));
}

/** The key as an uncompressed point. */
function pointOf({ publicKey }: Party): Buffer {
  const { x = '', y = '' } = publicKey.export({ format: 'jwk' });
  return Buffer.concat([Buffer.from([4]), Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]);
}

const keyIdOf = (party: Party): Buffer =>
  createHash('sha256').update(pointOf(party)).digest().subarray(0, 20);

function extension(name: keyof typeof OID, content: Buffer, { isCritical = false } = {}): Buffer {
  return sequence(oid(name), ...(isCritical ? [TRUE] : []), value('bytes', content));
}

function certificate(subject: Party, issuer: Party, extensions: Buffer[]): string {
  const algorithm = sequence(oid('ecdsaWithSha256'));
  const body = sequence(
    value('version', value('integer', [2])),
    // The 1 keeps the serial number positive.
    value('integer', [1], randomBytes(15)),
    algorithm,
    nameOf(issuer),
    sequence(daysFromNow(-1), daysFromNow(365)),
    nameOf(subject),
    sequence(sequence(oid('ecPublicKey'), oid('p256')), value('bits', [0], pointOf(subject))),
    value('extensions', sequence(...extensions)),
  );
  const signed = sequence(body, algorithm, value('bits', [0], sign('sha256', body, issuer.privateKey)));
  const lines = signed.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

/** An IPv6 address is spelt as the URL parser does: groups of hex digits, with at most one gap. */
function hostName(host: string): Buffer {
  if (isIPv4(host)) return value('ipAddress', host.split('.').map(Number));
  if (!isIPv6(host)) return value('dnsName', Buffer.from(host));
  const [before = '', after = ''] = host
    .split('::')
    .map((side) => side.replace(/\w+:?/g, (group) => group.replace(':', '').padStart(4, '0')));
  return value('ipAddress', Buffer.from(before + after.padStart(32 - before.length, '0'), 'hex'));
}

/** An authority that can sign for servers, but not for further authorities. */
export function authorityCertificate(authority: Party): string {
  return certificate(authority, authority, [
    extension('basicConstraints', sequence(TRUE, value('integer', [0])), { isCritical: true }),
    extension('keyUsage', MAY_SIGN_CERTIFICATES, { isCritical: true }),
    extension('subjectKeyId', value('bytes', keyIdOf(authority))),
  ]);
}

export function serverCertificate(host: string, server: Party, authority: Party): string {
  return certificate(server, authority, [
    extension('alternativeName', sequence(hostName(host))),
    extension('keyUsage', MAY_SIGN_HANDSHAKES, { isCritical: true }),
    extension('extendedKeyUsage', sequence(oid('serverAuth'))),
    extension('authorityKeyId', sequence(value('keyId', keyIdOf(authority)))),
  ]);
}
