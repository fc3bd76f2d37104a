// Safety Mode for the official CLI inside a sandbox. It lets every request through to the proxy, which judges and logs it.
import type { SafetyRule } from '../base/levels.js';
import type { PolicyInput } from './model.js';
import { isForCliOnly } from './rules.js';

const EVERY_REQUEST: SafetyRule = { method: '*', action: 'allow' };

/**
 * Given an instance name that it does not know, the CLI carries on with the variables, so on this sandbox's instance.
 * This rule stops that. The instance's own rules come before it, and end by allowing every command.
 * The CLI quotes the pattern when it refuses, which is the only way to tell the user why.
 */
const OTHER_INSTANCE: SafetyRule = {
  command: '{*,this sandbox has one instance: name no other with --instance or --config or --server}',
  action: 'block',
};

/** The rules that only the CLI can apply. One for requests stays, as an allow rule, where it could hide one of those. */
function cliRules(rules: readonly SafetyRule[]): SafetyRule[] {
  const last = rules.findLastIndex((rule) => isForCliOnly(rule) && rule.command === undefined);
  return rules.flatMap((rule, index): SafetyRule[] => {
    if (isForCliOnly(rule)) return [rule];
    return index < last ? [{ ...rule, action: 'allow' }] : [];
  });
}

/** The rules of the one instance in the sandbox's dw.json. */
export function instanceRules({ rules }: PolicyInput): SafetyRule[] {
  return [...rules.filter(({ command }) => command !== undefined), { command: '*', action: 'allow' }];
}

export function safetyFile({ level, rules }: PolicyInput): string {
  const lines = [OTHER_INSTANCE, ...cliRules(rules), EVERY_REQUEST].map(
    (rule) => `\n    ${JSON.stringify(rule)}`,
  );
  return `{\n  "level": "${level}",\n  "rules": [${lines.join(',')}\n  ]\n}\n`;
}
