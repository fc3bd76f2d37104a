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

const AT_A_TIME = 4;

/** Works on several sandboxes at a time, and gives the results in their order. */
export async function mapSeveral<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const queue = items.entries();
  const results: R[] = [];
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, worker));
  return results;
}
