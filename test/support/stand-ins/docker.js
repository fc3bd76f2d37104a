// A stand-in for the `docker` client: it keeps images and a registry, and builds nothing.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, openStore, serve, text } from './store.js';

const [folder, ...args] = process.argv.slice(2);
const store = openStore(folder);
const REFERENCE = /^([\w.-]+(:\d+)?\/)?[a-z0-9]+([._/-]+[a-z0-9]+)*(:\w[\w.-]{0,127})?$/;

function image(name) {
  const found = store.get('images', name);
  if (!found) throw new Refusal(`Error response from daemon: No such image: ${name}`);
  return found;
}

function save(name, content) {
  if (!REFERENCE.test(name)) throw new Refusal(`invalid reference format: ${name}`, 125);
  store.put('images', name, { ...content, name });
}

const commands = {
  info: { run: () => console.log('Server:\n Server Version: 28.2.2') },
  'image inspect': {
    operands: [1, 1],
    run: ({ operands: [name] }) => console.log(JSON.stringify([{ RepoTags: [image(name).name] }])),
  },
  build: {
    changes: true,
    options: { tag: { ...text, short: 't' } },
    operands: [1, 1],
    run({ flags, operands: [context] }) {
      if (!existsSync(join(context, 'Dockerfile'))) throw new Refusal('failed to read dockerfile');
      const dockerfile = readFileSync(join(context, 'Dockerfile'), 'utf8');
      save(flags.tag, { dockerfile, context: readdirSync(context, { recursive: true }).sort() });
    },
  },
  tag: { changes: true, operands: [2, 2], run: ({ operands: [from, to] }) => save(to, image(from)) },
  pull: {
    changes: true,
    operands: [1, 1],
    run({ operands: [name] }) {
      if (!store.config().publicImages?.includes(name)) throw new Refusal(`pull access denied for ${name}`);
      save(name, {});
    },
  },
  push: {
    changes: true,
    operands: [1, 1],
    run: ({ operands: [name] }) => store.put('registry', name, image(name)),
  },
};

function before() {
  if (store.config().dockerDown) {
    throw new Refusal(
      'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
    );
  }
}

await serve({ program: 'docker', store, commands, args, before });
