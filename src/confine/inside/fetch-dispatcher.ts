import { EnvHttpProxyAgent } from 'undici';

export const dispatcher = new EnvHttpProxyAgent();
