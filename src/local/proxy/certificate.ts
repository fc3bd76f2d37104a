// The two certificates that the proxy needs, laid out as RFC 5280 has them. An X.509 library would take longer
// to load than the rest of a sandbox takes to start.
import { type KeyObject, createHash, randomBytes, sign } from 'node:crypto';
import { isIP } from 'node:net';
import * as asn1 from 'asn1js';

export interface KeyPair {
  publicKey: KeyObject;
  privateKey: KeyObject;
}

const OID = {
  commonName: '2.5.4.3',
  subjectKeyIdentifier: '2.5.29.14',
  keyUsage: '2.5.29.15',
  subjectAltName: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  authorityKeyIdentifier: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
  serverAuth: '1.3.6.1.5.5.7.3.1',
  ecdsaWithSha256: '1.2.840.10045.4.3.2',
};
const DIGITAL_SIGNATURE = { valueHex: Uint8Array.of(0x80), unusedBits: 7 };
const KEY_CERT_SIGN = { valueHex: Uint8Array.of(0x04), unusedBits: 2 };
const AUTHORITY = 'b2c-openshell sandbox authority';
const DAY_MS = 86_400_000;

type Block = asn1.BaseBlock;

const sequence = (...value: Block[]): Block => new asn1.Sequence({ value });
const oid = (name: keyof typeof OID): Block => new asn1.ObjectIdentifier({ value: OID[name] });
const yes = (): Block => new asn1.Boolean({ value: true });
const tag = (tagNumber: number): object => ({ idBlock: { tagClass: 3, tagNumber } });
const spki = ({ publicKey }: KeyPair): Buffer => publicKey.export({ type: 'spki', format: 'der' });
const keyId = (keys: KeyPair): Buffer => createHash('sha256').update(spki(keys)).digest().subarray(0, 20);

function name(value: string): Block {
  return sequence(new asn1.Set({ value: [sequence(oid('commonName'), new asn1.Utf8String({ value }))] }));
}

function extension(id: keyof typeof OID, value: Block, isCritical = false): Block {
  return sequence(oid(id), ...(isCritical ? [yes()] : []), new asn1.OctetString({ valueHex: value.toBER() }));
}

function inDays(days: number): Block {
  return new asn1.UTCTime({ valueDate: new Date(Date.now() + days * DAY_MS) });
}

function certificate(subject: string, keys: KeyPair, authority: KeyPair, extensions: Block[]): string {
  const algorithm = sequence(oid('ecdsaWithSha256'));
  const body = sequence(
    new asn1.Constructed({ ...tag(0), value: [new asn1.Integer({ value: 2 })] }),
    // The first byte keeps the serial number positive.
    new asn1.Integer({ valueHex: Uint8Array.of(1, ...randomBytes(15)) }),
    algorithm,
    name(AUTHORITY),
    sequence(inDays(-1), inDays(365)),
    name(subject),
    asn1.fromBER(spki(keys)).result,
    new asn1.Constructed({ ...tag(3), value: [sequence(...extensions)] }),
  );
  const signature = sign('sha256', Buffer.from(body.toBER()), authority.privateKey);
  const signed = sequence(body, algorithm, new asn1.BitString({ valueHex: signature }));
  const lines = Buffer.from(signed.toBER())
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

function addressBytes(ip: string): Buffer {
  if (isIP(ip) === 4) return Buffer.from(ip.split('.').map(Number));
  const [before = '', after = ''] = ip
    .split('::')
    .map((half) => half.replace(/\w+:?/g, (group) => group.replace(':', '').padStart(4, '0')));
  return Buffer.from(before + after.padStart(32 - before.length, '0'), 'hex');
}

/** In PEM format. */
export function authorityCertificate(keys: KeyPair): string {
  return certificate(AUTHORITY, keys, keys, [
    extension('basicConstraints', sequence(yes(), new asn1.Integer({ value: 0 })), true),
    extension('keyUsage', new asn1.BitString(KEY_CERT_SIGN), true),
    extension('subjectKeyIdentifier', new asn1.OctetString({ valueHex: keyId(keys) })),
  ]);
}

/** In PEM format. `host` is a name or an IP address, as `parseAddress` gives it. */
export function serverCertificate(host: string, keys: KeyPair, authority: KeyPair): string {
  const altName = isIP(host)
    ? { ...tag(7), valueHex: addressBytes(host) }
    : { ...tag(2), valueHex: Buffer.from(host) };
  const issuerKey = { ...tag(0), valueHex: keyId(authority) };
  return certificate('b2c-openshell proxy', keys, authority, [
    extension('subjectAltName', sequence(new asn1.Primitive(altName))),
    extension('keyUsage', new asn1.BitString(DIGITAL_SIGNATURE), true),
    extension('extendedKeyUsage', sequence(oid('serverAuth'))),
    extension('authorityKeyIdentifier', sequence(new asn1.Primitive(issuerKey))),
  ]);
}
