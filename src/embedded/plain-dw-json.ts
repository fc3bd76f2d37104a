/** The keys that sgmf-scripts, dwupload and sfcc-ci read, each with the variable that has its value in a sandbox. */
const KEYS = {
  hostname: 'SFCC_SERVER',
  username: 'SFCC_USERNAME',
  password: 'SFCC_PASSWORD',
  'code-version': 'SFCC_CODE_VERSION',
  'client-id': 'SFCC_CLIENT_ID',
  'client-secret': 'SFCC_CLIENT_SECRET',
};

/** What the project's dw.json shows, for tools that read nothing else: the chosen instance, with placeholders. */
export function plainDwJson(env: Record<string, string>): string {
  const entries = Object.entries(KEYS).map(([key, variable]) => [key, env[variable]]);
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
}
