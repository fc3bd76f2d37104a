/** Work that all sandboxes of one run have in common, such as checking the gateway or building the image. */
export class SharedWork {
  private readonly results = new Map<string, Promise<unknown>>();

  /** Does the work for the first caller with this key. Later ones get its result, or its error. */
  once<T>(key: readonly (string | undefined)[], work: () => Promise<T>): Promise<T> {
    const text = JSON.stringify(key);
    if (!this.results.has(text)) this.results.set(text, work());
    return this.results.get(text) as Promise<T>;
  }
}
