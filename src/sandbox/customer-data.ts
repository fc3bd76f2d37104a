// Chooses what a sandbox sees of customers, from the flag, the guardrails and its last run.
import { UsageError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { CUSTOMER_DATA_MODES, type CustomerDataMode } from '../base/levels.js';
import { type TeamFields, fieldId } from '../catalog/customer-data/names.js';
import type { Ceiling, GuardrailsFile } from '../config/guardrails/types.js';
import type { Instance } from '../config/types.js';
import { customerDataLimit } from '../policy/limits/ceilings.js';
import type { CustomerData, PolicyInput } from '../policy/model.js';
import { aboveLimit } from './limits.js';
import type { BackendChoices, Choices, Remembered } from './model.js';

export interface ChosenCustomerData {
  /** What to remember. Unset while nothing chooses a mode. */
  mode?: CustomerDataMode;
  input?: CustomerData;
  warnings: string[];
}

/** `where` names the flag or key for the error. */
export function parseCustomerData(text: string, where: string): CustomerDataMode {
  const name = text.trim().toLowerCase();
  const mode = CUSTOMER_DATA_MODES.find((known) => known === name);
  if (mode) return mode;
  throw new UsageError(
    `${where}: "${text}" is not a way to treat customer data.`,
    didYouMean(name, CUSTOMER_DATA_MODES),
  );
}

export function strictestMode(...modes: (CustomerDataMode | undefined)[]): CustomerDataMode | undefined {
  return CUSTOMER_DATA_MODES.find((mode) => modes.includes(mode));
}

/** The mode that was chosen for a policy, which may enforce a stricter one. */
export function modeOf({ customerData }: PolicyInput): CustomerDataMode {
  return customerData?.isForWantOfProxy ? 'mask' : (customerData?.mode ?? 'allow');
}

const lists = ({ content }: GuardrailsFile, list: keyof TeamFields, name: string): boolean =>
  content.customerFields?.[list]?.some((other) => fieldId(other) === fieldId(name)) ?? false;

/** A field is kept only if no file masks it: by its name, or by a limit of its own that does not keep it too. */
function teamFields(files: GuardrailsFile[], ceilings: Ceiling[], warnings: string[]): TeamFields {
  const limiting = files.filter(({ path }) =>
    ceilings.some(
      ({ source, customerData = 'allow' }) => source.startsWith(`${path},`) && customerData !== 'allow',
    ),
  );
  const keep = files.flatMap(({ content, sourceOf }) =>
    (content.customerFields?.keep ?? []).filter((name, index) => {
      const masking =
        files.find((file) => lists(file, 'mask', name)) ??
        limiting.find((file) => !lists(file, 'keep', name));
      if (masking)
        warnings.push(
          `${sourceOf('customerFields', 'keep', index)}: ${name} is not kept, as ${masking.path} masks it.`,
        );
      return !masking;
    }),
  );
  return { mask: files.flatMap(({ content }) => content.customerFields?.mask ?? []), keep };
}

/** The flag's mode, else the stricter of the default one and the last one; and in any case within the limit. */
export function chooseCustomerData(
  { guardrails }: Instance,
  ceilings: Ceiling[],
  remembered: Remembered,
  { customerData: flag, backend }: BackendChoices,
): ChosenCustomerData {
  const warnings: string[] = [];
  const asked = flag ?? strictestMode(guardrails.defaults.customerData?.value, remembered.customerData);
  const limit = customerDataLimit(ceilings);
  const mode = strictestMode(asked, limit?.value);
  if (limit && mode !== asked) {
    if (flag) throw aboveLimit(`--customer-data ${flag}`, `${limit.value} at most`, limit.source);
    warnings.push(`Customer data is ${mode}ed, by the limit in ${limit.source}.`);
  }
  if (!mode || mode === 'allow') return { mode, warnings };

  const input = { mode, limit, fields: teamFields(guardrails.files, ceilings, warnings) };
  if (mode === 'block' || backend !== 'openshell') return { mode, input, warnings };
  warnings.push('OpenShell cannot mask customer data, so it is blocked. With --broker it is masked.');
  return { mode, input: { ...input, mode: 'block', isForWantOfProxy: true }, warnings };
}

/** What the sandbox would see that it did not last time, and that no flag asks for. */
export function customerDataChanges(last: PolicyInput, next: PolicyInput, flags: Choices): string[] {
  const [was, is] = [modeOf(last), modeOf(next)];
  if (!flags.customerData && strictestMode(was, is) !== is)
    return [`Customer data would go from ${was} to ${is}`];
  if (was === 'allow' || is !== 'mask') return [];
  const missing = (list: keyof TeamFields, from: PolicyInput, other: PolicyInput): string[] =>
    (from.customerData?.fields[list] ?? []).filter(
      (name) => !other.customerData?.fields[list].some((each) => fieldId(each) === fieldId(name)),
    );
  return [...missing('keep', next, last), ...missing('mask', last, next)].map(
    (name) => `The field ${name} would no longer be masked`,
  );
}
