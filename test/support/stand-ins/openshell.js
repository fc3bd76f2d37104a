// A stand-in for the OpenShell 0.1 CLI and its gateway. It refuses what they are documented to refuse.
import { cliError, notFound } from './gateway-errors.js';
import { providerCommands } from './gateway-providers.js';
import { sandboxCommands } from './gateway-sandboxes.js';
import { sessionCommands } from './gateway-sessions.js';
import { openStore, serve, text } from './store.js';

const [folder, ...args] = process.argv.slice(2);
const store = openStore(folder);
const { version = '0.1.2', gatewayVersion = version, ...config } = store.config();
const { gateways = ['openshell'], status = 'connected', authentication = 'authenticated' } = config;
const gatewayOf = (flags) => flags.gateway ?? process.env.OPENSHELL_GATEWAY ?? gateways[0];

const commands = {
  '--version': { run: () => console.log(`openshell ${version}`) },
  // Exits 0 whatever it finds.
  status: {
    options: { output: { ...text, short: 'o' } },
    run({ flags }) {
      const gateway = gatewayOf(flags);
      const server = config.remote ? 'https://gateway.example.com' : 'https://127.0.0.1:17670';
      const answer = gateways.includes(gateway)
        ? { gateway, server, status, version: gatewayVersion, authentication: { status: authentication } }
        : { status: 'not_configured' };
      const word = answer.status.replace(/^./, (first) => first.toUpperCase());
      console.log(flags.output ? JSON.stringify(answer, null, 2) : `Status: ${word}`);
    },
  },
  'gateway info': {
    options: { output: { ...text, short: 'o' } },
    run: () => console.log(JSON.stringify({ compute_drivers: [{ name: config.driver ?? 'docker' }] })),
  },
  ...providerCommands(store),
  ...sandboxCommands(store),
  ...sessionCommands(store),
};

function before(words, flags) {
  if (words === '--version' || words === 'status') return;
  const gateway = gatewayOf(flags);
  if (!gateways.includes(gateway))
    throw cliError(gateway ? `Unknown gateway '${gateway}'.` : 'No active gateway.');
  const workspace = flags.workspace ?? process.env.OPENSHELL_WORKSPACE ?? 'default';
  if (workspace !== (config.workspace ?? 'default') && !flags.global && words !== 'gateway info')
    throw notFound(`workspace '${workspace}' not found`);
  if (status !== 'connected') throw cliError('transport error: Connection refused');
}

const leading = [];
while (['-g', '--gateway', '--workspace'].includes(args[0])) leading.push(...args.splice(0, 2));
const globalOptions = { gateway: { ...text, short: 'g' }, workspace: text };
await serve({ program: 'openshell', store, commands, globalOptions, leading, args, before });
