// A sandbox that release 0.1.0 built from the same configuration has not drifted. It only lacks what came later,
// and a rebuild would cost the work in it.
import type { Sandbox } from '../gateway/client.js';
import { LABEL, type Labels, buildLabels } from '../gateway/labels.js';
import type { Wanted } from '../wanted/wanted.js';

/** The build labels that release 0.1.0 gave this sandbox. */
export function firstReleaseLabels({ image, env, policy: { document, edited } }: Wanted): Labels {
  const variables = { ...env };
  delete variables.SFCC_CONFIG;
  const files = document.filesystem_policy;
  const writable = files?.read_write?.filter((path) => edited || path !== '/dev/shm');
  return buildLabels(image.firstReleaseReference?.() ?? image.reference, variables, {
    ...document,
    filesystem_policy: { ...files, read_write: writable },
  });
}

export function isFirstReleaseBuild(wanted: Wanted, { labels }: Sandbox): boolean {
  return labels?.[LABEL.env] === firstReleaseLabels(wanted)[LABEL.env];
}
