import { type Ui, requireConsent } from '../../base/ui.js';
import { describeChanges } from './difference.js';
import { type StoredPins, agreeTo } from './pins.js';

export function showPending({ server, agreed, pending }: StoredPins, ui: Ui): void {
  ui.show(`The tools of ${server} are not what you agreed to`, describeChanges(pending, agreed));
}

/** Shows what has changed, and rejects unless the user agrees to it. */
export async function reviewPins(pins: StoredPins, ui: Ui, yes: boolean | undefined): Promise<void> {
  showPending(pins, ui);
  await requireConsent(ui, `Let ${pins.server} offer these tools?`, yes);
  agreeTo(pins.file, pins.server, pins.pending);
  ui.step(`Agreed. A client sees them once it has restarted ${pins.server}.`);
}
