import { sandbox } from '../support/sandbox.js';
import { describeBehaviour } from './behaviour.js';

describeBehaviour('the embedded sandbox', async ({ flags, ...options }) => {
  const box = await sandbox(options);
  const env = { NODE_EXTRA_CA_CERTS: box.server.ca };
  return {
    ...box,
    name: 'b2c-dev',
    sh: (script) => box.sh(script, flags),
    b2c: (args) => box.b2c(args, { env }),
  };
});
