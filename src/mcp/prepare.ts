// All that comes before a server's start: check, consent, install. None of its code runs before the consent.
import type { Ui } from '../base/ui.js';
import { obtainConsent } from './consent/ask.js';
import { type Consent, findConsent, storeConsent } from './consent/store.js';
import { type Terms, describeTerms, termsOf } from './consent/terms.js';
import { type Installed, installOnce } from './install/cache.js';
import { requireDeclared } from './request/declared.js';
import { type Guard, buildGuard, readGuard } from './request/guard-file.js';
import { idleRules } from './request/guard-review.js';
import { origins } from './request/manifest.js';
import { type ServerRequest, identityOf } from './request/request.js';
import { reviewSecrets } from './request/secrets.js';
import { type Runtime, loadRuntime } from './runtime/runtime.js';

export type Progress = Pick<Ui, 'step' | 'warn' | 'show'>;

export interface Checked {
  request: ServerRequest;
  guard: Guard;
  runtime: Runtime;
  terms: Terms;
  identity: string;
}

export interface Prepared extends Checked {
  installed?: Installed;
}

/** Changes nothing. */
export async function check(request: ServerRequest, ui: Pick<Ui, 'warn'>): Promise<Checked> {
  const { manifest, grants } = request;
  for (const warning of origins.get(manifest)?.warnings ?? []) ui.warn(warning);
  requireDeclared(manifest, grants);
  const guard =
    typeof request.guard === 'string' ? readGuard(request.guard) : buildGuard(request.guard ?? {});
  for (const warning of [...idleRules(guard), ...reviewSecrets(request)]) ui.warn(warning);
  const runtime = await loadRuntime(request);
  return {
    request,
    guard,
    runtime,
    terms: termsOf(request, runtime),
    identity: identityOf(manifest, runtime.code),
  };
}

export function grantConsent(terms: Terms): Consent {
  const consent: Consent = { version: 1, grantedAt: new Date().toISOString(), terms };
  storeConsent(consent);
  return consent;
}

export async function consentAndInstall(checked: Checked, ui: Progress): Promise<Prepared> {
  const { request, runtime, terms } = checked;
  async function ask(...news: string[]): Promise<Consent> {
    await obtainConsent(request, [...news, ...describeTerms(checked)], ui);
    return grantConsent(terms);
  }
  let consent = findConsent(terms) ?? (await ask());
  await runtime.provide?.(ui);
  const installed = request.manifest.command ? undefined : await installOnce(request.manifest, runtime, ui);
  if (installed && consent.installed !== installed.version) {
    if (consent.installed)
      consent = await ask(`Its version was ${consent.installed}, and is now ${installed.version}.`);
    storeConsent({ ...consent, installed: installed.version });
  }
  return { ...checked, installed };
}

export async function prepare(request: ServerRequest, ui: Progress): Promise<Prepared> {
  return consentAndInstall(await check(request, ui), ui);
}
