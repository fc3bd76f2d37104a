import { once } from 'node:events';
import { isIP } from 'node:net';
import { connect as startTls } from 'node:tls';
import { type Address, formatAddress, hostAndPort } from '../../base/address.js';
import { Failure, attempt, codeOf, messageOf } from '../../base/errors.js';
import { configuredProxy, proxyFor } from '../../proxy/outward/company-proxy.js';
import { CONNECT_MS, connect } from '../../proxy/outward/connect.js';
import { trustedAuthorities } from '../../proxy/outward/trust.js';
import { type Check, failed } from './check.js';

/** Opens a tunnel and checks the certificate in it. No request is sent. */
async function shakeHands(address: Address): Promise<void> {
  const { host } = address;
  const signal = AbortSignal.timeout(CONNECT_MS);
  const socket = await connect(address, true, signal);
  const tls = startTls({
    socket,
    host,
    servername: isIP(host) ? '' : host,
    ca: trustedAuthorities(),
    rejectUnauthorized: true,
  });
  await once(tls, 'secureConnect', { signal }).finally(() => tls.destroy());
}

/** The company's proxy, if one is set, tried with the first of `hosts` that is reached through it. */
export async function checkProxy(hosts: readonly Address[]): Promise<Check[]> {
  const proxy = attempt(() => configuredProxy(true));
  if (proxy instanceof Failure) return [failed('proxy', proxy)];
  if (!proxy) return [];
  const named = `${proxy.variable} names ${hostAndPort(proxy)}${proxy.login ? ', with a login that stays outside the sandbox' : ''}.`;
  const direct = hosts.filter((host) => !proxyFor(host, true));
  const lines = [
    named,
    ...(direct.length > 0 ? [`Reached directly: ${direct.map(formatAddress).join(', ')}.`] : []),
  ];
  const host = hosts.find((each) => !direct.includes(each));
  try {
    if (host) {
      await shakeHands(host);
      lines.push(`${formatAddress(host)} answers through it.`);
    }
    return [{ name: 'proxy', status: 'ok', detail: lines.join('\n') }];
  } catch (error) {
    const fix = /CERT|SIGNATURE|ISSUER/.test(codeOf(error) ?? '')
      ? "Set NODE_EXTRA_CA_CERTS to the file of your company's certificate authority."
      : `Check ${proxy.variable}, or add the host to NO_PROXY.`;
    const detail = [...lines, `${host && formatAddress(host)} cannot be reached: ${messageOf(error)}.`].join(
      '\n',
    );
    return [{ name: 'proxy', status: 'warning', detail, fix }];
  }
}
