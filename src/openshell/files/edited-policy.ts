// Loaded only when a policy was edited, as it brings the YAML parser with it.
import { formatAddress } from '../../base/address.js';
import type { Instance } from '../../config/types.js';
import { UsageError } from '../../base/errors.js';
import { endpointsOf, portsOf } from '../../policy/openshell/document.js';
import { parsePolicy } from '../../policy/openshell/parse/parse.js';
import { reviewPolicy } from '../../policy/openshell/review.js';
import { requireFittingPolicy } from '../broker/checks.js';
import type { Wanted } from '../wanted/wanted.js';
import { requireWithinLimits } from './limit-excess.js';

/** The sandbox with an edited policy.yaml in place of the generated one, once that has proved valid. */
export function withEditedPolicy(wanted: Wanted, instance: Instance, text: string, file: string): Wanted {
  const document = parsePolicy(text, file);
  requireFittingPolicy(wanted, document, file);
  requireWithinLimits(wanted, document, file);
  const placed = endpointsOf(document);
  const endpoints = placed.map(({ endpoint }) => endpoint);
  const bound = endpoints.flatMap((endpoint) => endpoint.credential_binding?.provider ?? []);
  const warnings = [
    `${file} was edited and is kept: the safety level and the hosts no longer apply to it. --force regenerates it.`,
    ...reviewPolicy(document, wanted.access),
  ];

  const stray = bound.find((provider) => !wanted.providers.some(({ name }) => name === provider));
  if (stray !== undefined) {
    const line = text.split('\n').findIndex((content) => content.includes(stray)) + 1;
    throw new UsageError(
      `${file}, line ${line}: credential_binding names the provider ${stray}, for which no secret is configured.`,
      'Remove that binding, configure the secret, or regenerate the policy with --force.',
    );
  }
  for (const { name, variable } of wanted.providers.filter((provider) => !bound.includes(provider.name))) {
    warnings.push(`No endpoint in ${file} is bound to the provider ${name}, so ${variable} reaches no host.`);
  }
  const binaries = placed.flatMap((each) => each.binaries);
  const { agent, image } = wanted;
  const listsNone = (programs: string[]): boolean =>
    !binaries.some((path) => path.includes('*') || programs.includes(path));
  if (image.build && listsNone(image.b2cBinaries)) {
    warnings.push(
      `${file} does not list ${image.b2cBinaries.join(', ')}, on which the B2C CLI runs in this image, so it reaches no host. Add that path to the binaries, or use --force.`,
    );
  }
  if (agent && image.build && listsNone(image.agentBinaries)) {
    warnings.push(
      `${file} does not list ${image.agentBinaries.join(' or ')}, so ${agent.title} cannot reach its model.`,
    );
  }

  const env = { ...wanted.env };
  const client = wanted.providers.find(({ variable }) => variable === 'SFCC_CLIENT_SECRET');
  const toClient = endpoints.filter((endpoint) => endpoint.credential_binding?.provider === client?.name);
  if (client && !toClient.some((endpoint) => endpoint.request_body_credential_rewrite)) {
    delete env.SFCC_CLIENT_AUTH_METHOD;
    if (/[+%]/.test(instance.secrets.clientSecret ?? '')) {
      warnings.push(
        `The client secret works only if its endpoint in ${file} has request_body_credential_rewrite: true.`,
      );
    }
  }

  const hosts = endpoints.flatMap((endpoint) =>
    portsOf(endpoint).map((port) => formatAddress({ host: endpoint.host ?? '*', port })),
  );
  return {
    ...wanted,
    env,
    policy: { text, document, edited: true },
    hosts: [...new Set(hosts)],
    warnings: [...wanted.warnings, ...warnings],
  };
}
