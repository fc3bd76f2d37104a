// Usage: srt-run.js HOST:PORT SCRIPT. Runs a shell script under srt with its own TLS termination, to compare with.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';

const [host, script] = process.argv.slice(2);
await SandboxManager.initialize({
  network: {
    allowedDomains: [host],
    deniedDomains: [],
    tlsTerminate: {},
    filterRequest: async () => ({ action: 'allow' }),
  },
  filesystem: { denyRead: ['dw.json'], allowWrite: ['.'], denyWrite: [] },
});
const wrapped = await SandboxManager.wrapWithSandbox(`unset NO_PROXY no_proxy; ${script}`);
[process.exitCode] = await once(spawn(wrapped, { shell: true, stdio: 'inherit' }), 'exit');
SandboxManager.cleanupAfterCommand();
await SandboxManager.reset();
