/**
 * A test for whole action names, in which `*` stands for any characters and all else for itself.
 * Each literal part is searched for once, from left to right, so no pattern can make it backtrack.
 */
export function actionMatcher(pattern: string): (action: string) => boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return (action) => action === first;
  return (action) => {
    if (!action.startsWith(first) || !action.endsWith(last)) return false;
    let position = first.length;
    for (const part of middle) {
      const found = action.indexOf(part, position);
      if (found < 0) return false;
      position = found + part.length;
    }
    return position <= action.length - last.length;
  };
}
