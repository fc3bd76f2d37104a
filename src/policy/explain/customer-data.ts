import { HOLDINGS, SOURCES } from '../../catalog/customer-data/sources.js';
import { isOpen } from '../hosts.js';
import type { AccessPolicy } from '../model.js';
import type { Section } from './overview.js';

/** What is masked and what is refused, by service. */
export function customerDataSection({ input, services }: AccessPolicy): Section {
  if (!input.customerData)
    return {
      title: 'Customer data: allow',
      rows: [['The sandbox sees all that it can read. See --customer-data.']],
    };
  const { mode, limit, fields } = input.customerData;
  const rows = services
    .filter((service) => service.addresses.length > 0 && isOpen(service, input))
    .flatMap(({ name }) =>
      (['masked', 'refused'] as const).map((outcome) => {
        const sources = (SOURCES[name] ?? []).filter(({ holds }) => HOLDINGS[holds][mode] === outcome);
        return [name, outcome, sources.map(({ about }) => about).join('; ')];
      }),
    );
  if (mode === 'mask')
    rows.push(
      ['Own fields', 'masked', fields.mask.join(', ')],
      ['Own fields', 'kept', fields.keep.join(', ')],
    );
  return {
    title: `Customer data: ${mode}${limit?.value === mode ? `, by the limit in ${limit.source}` : ''}`,
    rows: rows.filter(([, , what]) => what !== ''),
  };
}
