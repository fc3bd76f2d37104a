/** Makes writes to the same place take turns, so that what was read before each is what it replaces. */
export class Turns {
  readonly #waiting = new Set<{ places: readonly string[]; ended: Promise<void> }>();

  /** Waits for the earlier writes to these places, or to one above or below. Gives the function that ends the turn. */
  async take(places: readonly string[]): Promise<() => void> {
    const overlaps = (other: string): boolean =>
      places.some((place) => place.startsWith(other) || other.startsWith(place));
    const earlier = [...this.#waiting].filter((turn) => turn.places.some(overlaps));
    let end = (): void => undefined;
    const turn = { places, ended: new Promise<void>((resolve) => (end = resolve)) };
    this.#waiting.add(turn);
    await Promise.all(earlier.map(({ ended }) => ended));
    return () => {
      this.#waiting.delete(turn);
      end();
    };
  }
}
