import { Command } from 'commander';
import { type StoredConsent, listConsents } from '../../mcp/consent/store.js';
import { describeGrants, describeSource } from '../../mcp/consent/terms.js';
import { withExamples } from '../help.js';
import { columns, heading, print, printJson, ui } from '../terminal.js';

function show({ id, grantedAt, terms, installed }: StoredConsent): string[] {
  const { manifest, runtime } = terms;
  const grants = describeGrants(terms);
  return [
    heading(manifest.name),
    ...columns([
      ['Id', id],
      ['Given', grantedAt],
      ['Runs', `${describeSource({ ...manifest, version: installed ?? manifest.version })} (${runtime})`],
      ...(grants.length > 0 ? grants : ['nothing of yours']).map((grant, n) => [
        n === 0 ? 'Grants' : '',
        grant,
      ]),
    ]),
  ];
}

export function command(): Command {
  return withExamples(
    new Command('consents')
      .description('List the consents that you have given to MCP servers')
      .option('--json', 'print one JSON object per consent'),
    'b2c mcp consents',
    'b2c mcp consents --json | jq -r .name',
  ).action((flags: { json?: boolean }) => {
    const consents = listConsents();
    if (consents.length === 0) ui.step('No consent is stored.');
    for (const [index, consent] of consents.entries()) {
      const { id, grantedAt, installed = null, terms } = consent;
      const { manifest, grants, runtime } = terms;
      if (flags.json) printJson({ id, name: manifest.name, grantedAt, installed, runtime, grants, manifest });
      else print(...(index > 0 ? [''] : []), ...show(consent));
    }
  });
}
