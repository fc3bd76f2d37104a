import { Command } from 'commander';
import { UsageError } from '../../base/errors.js';
import { revokeConsents } from '../../mcp/consent/store.js';
import { count } from '../../base/text.js';
import { withExamples } from '../help.js';
import { print } from '../terminal.js';

export function command(): Command {
  return withExamples(
    new Command('revoke')
      .description('Take back consents. A server that is running keeps its grants until it ends.')
      .argument('[server]', 'the name of a server, or the id of one consent')
      .option('--all', 'every consent'),
    'b2c mcp revoke filesystem',
    'b2c mcp revoke --all',
  ).action((server: string | undefined, flags: { all?: boolean }) => {
    if (flags.all ? server !== undefined : server === undefined) {
      throw new UsageError(
        "Give either a server's name, a consent's id or --all.",
        'See them with: b2c mcp consents',
      );
    }
    print(`Revoked ${count(revokeConsents(server), 'consent')}.`);
  });
}
