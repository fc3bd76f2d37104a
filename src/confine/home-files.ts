import placeFiles from '../../templates/home-files.sh.hbs';

/**
 * A command that first puts these files into the home. The sandbox does that itself: it can plant a link
 * there at any time, which the host would follow to a place that the sandbox cannot reach.
 */
export function withHomeFiles(
  command: readonly string[],
  files: Record<string, string> = {},
): readonly string[] {
  return Object.keys(files).length > 0
    ? ['/bin/sh', '-c', placeFiles({}), 'b2c', ...Object.entries(files).flat(), '--', ...command]
    : command;
}
