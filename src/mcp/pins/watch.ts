// Compares what a running server lists with its pins.
import { canonicalJson } from '../../base/canonical-json.js';
import { messageOf } from '../../base/errors.js';
import { count, shellCommand } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import { describeChanges } from './difference.js';
import { type Tool, agreeTo, noteChanges, readPins } from './pins.js';

export class PinWatch {
  readonly reviewCommand: string;
  readonly #reported = new Set<string>();
  #isFirstListing: boolean | undefined;

  /** Unless it `withholds`, it only warns. */
  constructor(
    readonly server: string,
    readonly file: string,
    readonly withholds: boolean,
    readonly ui: Pick<Ui, 'warn' | 'show'>,
  ) {
    this.reviewCommand = shellCommand(['b2c', 'mcp', 'tools', server]);
  }

  /** Takes in one page of a listing, and gives the names to withhold. */
  check(tools: readonly Tool[], isLastPage: boolean): Set<string> {
    let suspect = tools;
    try {
      suspect = this.#changed(tools, isLastPage);
    } catch (error) {
      this.ui.warn(`The tools of ${this.server} cannot be compared with their pins: ${messageOf(error)}`);
    }
    return new Set(this.withholds ? suspect.map(({ name }) => name) : []);
  }

  #changed(tools: readonly Tool[], isLastPage: boolean): Tool[] {
    let pins = readPins(this.file);
    this.#isFirstListing ??= pins === undefined;
    if (!pins || this.#isFirstListing) {
      const known = new Set(pins?.agreed.map(({ name }) => name));
      pins = agreeTo(
        this.file,
        this.server,
        tools.filter(({ name }) => !known.has(name)),
      );
      this.#isFirstListing = !isLastPage;
    }
    const changed = noteChanges(pins, tools);
    const news = changed.filter((tool) => !this.#reported.has(canonicalJson(tool)));
    for (const tool of news) this.#reported.add(canonicalJson(tool));
    if (news.length > 0) this.#report(news, pins.agreed);
    return changed;
  }

  #report(changed: readonly Tool[], agreed: readonly Tool[]): void {
    const effect = this.withholds
      ? 'Such a tool is withheld until you agree'
      : 'With --pin-tools, such a tool would be withheld until you agree';
    const what = `${this.server} lists ${count(changed.length, 'new or changed tool')}`;
    this.ui.warn(`${what}. ${effect}, with: ${this.reviewCommand}`);
    this.ui.show('The difference', describeChanges(changed, agreed));
  }
}
