// Where the proxy touches customer data: the stage, the claims of tokens, the audit log and the run's summary.
import { count } from '../../../base/text.js';
import { maskClaims } from '../../../masking/claims.js';
import { createMasker, maskUrl, maskWords, newJob } from '../../../masking/masker.js';
import type { AccessPolicy } from '../../../policy/model.js';
import type { Stage } from '../../stage.js';

export interface MaskParts {
  stage: Stage;
  /** What a sandbox may read of a token's claims. */
  claims: (encoded: string) => string;
  /** What the audit log and the terminal may show of a text that holds a URL. */
  shown: (text: string) => string;
  /** The same for a text that describes these writes. */
  words: (text: string, writes: readonly { url: string }[]) => string;
  /** Masks what a URL held, for the preview of a write. */
  content: (content: Buffer, url: string) => Promise<Buffer>;
  summary: () => string[];
}

/** Nothing, if the sandbox may see customer data. Under `block` the stage still masks what names staff. */
export function maskParts(policy: AccessPolicy, key: Buffer): MaskParts | undefined {
  const { customerData } = policy.input;
  if (!customerData) return undefined;
  const masker = createMasker(key, customerData.fields);
  let masked = 0;
  let answers = 0;
  function onMasked(values: number): void {
    masked += values;
    if (values > 0) answers += 1;
  }
  // Its parsers would cost every other run start-up time.
  const loading = import('./stage.js').then(({ maskStage }) => maskStage(policy, masker, onMasked));
  return {
    stage: { name: 'mask', handle: async (call, next, send) => (await loading).handle(call, next, send) },
    claims: (encoded) => maskClaims(encoded, newJob(masker)),
    shown: (text) => maskUrl(text, newJob(masker)),
    words: (text, writes) => maskWords(text, writes, masker),
    content: async (content, url) => (await import('./contents.js')).maskContent(content, url, masker),
    summary: () =>
      masked > 0 ? [`Masked ${count(masked, 'personal value')} in ${count(answers, 'answer')}.`] : [],
  };
}
