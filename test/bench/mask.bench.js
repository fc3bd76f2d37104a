// What masking costs, against the same sandbox without it. The server is on loopback.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { execa } from 'execa';
import { OCAPI, WEBDAV, startB2c } from '../support/b2c-server.js';
import { B2C, median, scratchFolder } from './measure.js';

/** For a quick trial, B2C_BENCH_SCALE=0.1 makes everything a tenth as large. */
const SCALE = Number(process.env.B2C_BENCH_SCALE ?? 1);
const LOG_BYTES = 500e6 * SCALE;
const REQUESTS = Math.round(2000 * SCALE);
const ROUNDS = 3;
const [ORDER, PRODUCT, LOG] = [
  '/s/Shop/dw/shop/v25_6/orders/1',
  `${OCAPI}/products/1`,
  `${WEBDAV}/Logs/error.log`,
];

const samples = readFileSync(new URL('../conformance/data/customer-data.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const bodyOf = (id) => samples.find((sample) => sample.id === id).body;

/** The sample order, with as many items as make it 20 KB. */
function largeOrder() {
  const order = JSON.parse(bodyOf('ocapi-order-search')).hits[0].data;
  const [item] = order.product_items;
  const prices = {
    base_price: 129.99,
    price_after_item_discount: 129.99,
    price_after_order_discount: 129.99,
  };
  const taxes = {
    adjusted_tax: 6.19,
    tax: 6.19,
    tax_basis: 129.99,
    tax_class_id: 'standard',
    tax_rate: 0.05,
  };
  for (let number = 0; JSON.stringify(order).length < 20_000; number++) {
    const own = {
      item_id: `34587e7a66919473c10117b${number}`,
      shipment_id: 'me',
      gift: false,
      c_warehouse: 'east-2',
    };
    order.product_items.push({ ...item, ...prices, ...taxes, ...own });
  }
  return JSON.stringify(order);
}

/** 10 MB of the sample lines. One in five names a customer, each time another, and one in twenty an IP address. */
function logPart() {
  const plain = bodyOf('plain-log-stack-trace') + bodyOf('plain-log-long-numbers');
  const personal = (number) =>
    bodyOf('log-emails').replaceAll('@', `${number}@`) + bodyOf('log-security').replace(/\n.*/s, '\n');
  const pieces = Array.from({ length: 4000 }, (_, number) => plain + personal(number) + plain);
  return Buffer.from(pieces.join(''));
}

export default async function benchmark() {
  const root = scratchFolder();
  const cwd = join(root, 'project');
  const [order, part] = [largeOrder(), logPart()];
  const parts = Array(Math.ceil(LOG_BYTES / part.length)).fill(part);
  const json = (_, response) => response.setHeader('content-type', 'application/json').end(order);
  const log = (_, response) =>
    Readable.from(parts).pipe(response.setHeader('content-length', parts.length * part.length));
  const server = await startB2c(root, { routes: { [ORDER]: json, [PRODUCT]: json, [LOG]: log } });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'dw.json'), JSON.stringify(server.config));

  const env = { PATH: process.env.PATH, HOME: root, NODE_EXTRA_CA_CERTS: server.ca };
  const report = join(root, 'time');
  /** The median of what curl reports, without a sandbox if there is no mode. */
  async function measure(mode, field, path) {
    const curl = `curl -sS --fail -w '%{stderr}=%{${field}}\\n' '${server.url}${path}' >/dev/null`;
    const [file, ...args] = mode
      ? ['/usr/bin/time', '-f', '%M', '-o', report, ...B2C, 'agent', 'run', '--customer-data', mode, '--']
      : ['env', `CURL_CA_BUNDLE=${server.ca}`];
    const { stderr } = await execa(file, [...args, 'sh', '-c', curl], {
      cwd,
      env,
      extendEnv: false,
      stdin: 'ignore',
    });
    return median([...stderr.matchAll(/^=(.*)$/gm)].map(([, value]) => Number(value)));
  }
  const ms = async (mode, path) => 1000 * (await measure(mode, 'time_total', `${path}?[1-${REQUESTS}]`));

  try {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      rounds.push({
        direct: await ms(undefined, ORDER),
        allowed: await ms('allow', ORDER),
        masked: await ms('mask', ORDER),
        allowedProduct: await ms('allow', PRODUCT),
        maskedProduct: await ms('mask', PRODUCT),
        plainRate: (await measure('allow', 'speed_download', LOG)) / 1e6,
        maskedRate: (await measure('mask', 'speed_download', LOG)) / 1e6,
        peak: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6,
      });
    }
    const of = (key) => median(rounds.map((round) => round[key]));
    const [masking, proxy] = [of('masked') - of('allowed'), of('allowed') - of('direct')];
    const share = of('maskedRate') / of('plainRate');
    const untouched = of('maskedProduct') / of('allowedProduct');
    const peak = Math.max(...rounds.map((round) => round.peak));
    return [
      {
        what: 'masking a 20 KB order, against what the proxy adds',
        measured: `${(masking / proxy).toFixed(2)} times (${masking.toFixed(2)} and ${proxy.toFixed(2)} ms)`,
        target: '1 or less',
        ok: masking <= proxy,
      },
      {
        what: `a ${LOG_BYTES / 1e6} MB log, masked against unmasked`,
        measured: `${share.toFixed(2)} of its rate (${of('maskedRate').toFixed(0)} and ${of('plainRate').toFixed(0)} MB/s)`,
        target: '0.2 or more',
        ok: share >= 0.2,
      },
      {
        what: "the proxy's peak memory meanwhile",
        measured: `${peak.toFixed(0)} MB`,
        target: 'under 200 MB',
        ok: peak < 200,
      },
      {
        what: 'a 20 KB answer with nothing to mask, against a sandbox that masks nothing',
        measured: `${untouched.toFixed(2)} of its time`,
        target: '1, within a tenth for noise',
        ok: untouched <= 1.1,
      },
    ];
  } finally {
    server.close();
  }
}
