/** Whether the first `x.y.z` in a text comes before a release. A text without one does not. */
export function isOlder(text: string, release: string): boolean {
  const version = /\d+\.\d+\.\d+/.exec(text)?.[0].split('.').map(Number) ?? [];
  const wanted = release.split('.').map(Number);
  const difference = version.map((part, index) => part - (wanted[index] ?? 0)).find((part) => part !== 0);
  return (difference ?? 0) < 0;
}
