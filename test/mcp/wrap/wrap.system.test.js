import {
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { beforeEach, describe, expect, test } from 'vitest';
import { BIN, writeFiles } from '../../support/cli.js';
import { NO_SANDBOX, PROBE, mcpWorkspace } from '../support/client.js';
import { tokenApi } from '../support/token-api.js';

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

const VS_CODE = `\ufeff// Our servers
{
  "inputs": [{ "id": "token", "type": "promptString", "password": true }],
  "servers": {
    "files": {
      "command": "npx", // as the README has it
      "args": [
        "-y", /* no question */
        "@modelcontextprotocol/server-filesystem",
        "\${workspaceFolder}/src",
      ],
    },
    "github": { "command": "npx", "args": ["github-server@1.2.3", "--key", "arg-s3cr3t"], "env": { "GITHUB_TOKEN": "env-s3cr3t" } },
    "remote": { "type": "http", "url": "https://mcp.example.com/?key=url-s3cr3t" },
    "boxed": { "command": "docker", "args": ["run", "-i", "example"] },
  },
}
`.replaceAll('\n', '\r\n');

function client(name, content, files = {}) {
  const space = mcpWorkspace({ [name]: content, 'src/a.txt': 'text', ...files });
  const file = join(space.project, name);
  const text = () => readFileSync(file, 'utf8');
  const servers = () => {
    const json = parse(text().replace('\ufeff', ''));
    return json.servers ?? json.mcpServers;
  };
  const wrap = (...flags) => space.mcp(['wrap', name, '--no-install', ...flags]);
  return { ...space, file, text, servers, wrap, unwrap: (...flags) => space.mcp(['unwrap', name, ...flags]) };
}

/** The words between `mcp run` and `--`, without those that depend on this machine. */
const grantsOf = ({ args }) =>
  args
    .slice(3, args.indexOf('--'))
    .join(' ')
    .replace(/ --(path|name) \S+/g, '');

describe('the file', () => {
  test('changes only after a yes, and only once, and comes back byte for byte', async () => {
    const { wrap, unwrap, text, servers, state, file, home } = client('.vscode/mcp.json', VS_CODE);
    chmodSync(file, 0o660);
    const dry = await wrap('--dry-run');
    expect(dry.stdout).toMatch(
      /- npx -y .*\n.*\+ .* mcp run npm:@modelcontextprotocol[^]*remote server[^]*in a container/,
    );
    expect([(await wrap()).exitCode, text(), existsSync(state)]).toEqual([2, VS_CODE, false]);

    const done = await wrap('--yes');
    expect([done.exitCode, done.stdout]).toEqual([
      0,
      expect.stringContaining('Not confined: remote, boxed.'),
    ]);
    const wrapped = text();
    expect(servers().files).toMatchObject({ command: process.execPath, args: expect.arrayContaining([BIN]) });
    expect(grantsOf(servers().github)).toBe('npm:github-server@1.2.3 --secret GITHUB_TOKEN@api.github.com');
    expect(wrapped).toMatch(/^\ufeff\/\/ Our servers[^]*as the README[^]*no question/);
    expect([/[^\r]\n/.test(wrapped), wrapped.match(/s3cr3t/g).length, statSync(file).mode & 0o777]).toEqual([
      false,
      3,
      0o660,
    ]);
    const stored = readdirSync(home, { recursive: true }).map((name) => join(home, name));
    const written = stored
      .filter((path) => statSync(path).isFile())
      .map((path) => readFileSync(path, 'utf8'));
    expect([done.stdout, done.stderr, ...written].join()).not.toContain('s3cr3t');

    expect([(await wrap()).exitCode, text()]).toEqual([0, wrapped]);
    expect([(await unwrap('--dry-run')).exitCode, (await unwrap()).exitCode, text()]).toEqual([
      0,
      2,
      wrapped,
    ]);
    expect([(await unwrap('--yes')).exitCode, text()]).toEqual([0, VS_CODE]);
  });

  test('keeps later edits, and can be unwrapped on another machine', async () => {
    const { wrap, unwrap, text, servers, file, mcp, root } = client('.vscode/mcp.json', VS_CODE);
    const edit = (content) =>
      content
        .replace('/src"', '/src", "/more"')
        .replace('"boxed"', '/* new */ "renamed"')
        .replace('"files": {', '"mine": {');
    await wrap('--yes');
    await wrap('--yes', '--server', 'github', '--allow-host', 'example.com');
    expect(grantsOf(servers().github)).toMatch(/--allow-host example.com:443$/);
    const edited = text()
      .replace('/src",\r\n      ]', '/src", "/more",\r\n      ]')
      .replace('"boxed"', '/* new */ "renamed"')
      .replace('"files": {', '"mine": {');
    writeFileSync(file, edited);
    await unwrap('--yes');
    expect(text()).toBe(edit(VS_CODE));

    writeFileSync(file, edited);
    await mcp(['unwrap', file, '--yes'], { env: { XDG_STATE_HOME: join(root, 'elsewhere') } });
    expect(servers().github).toMatchObject({
      command: 'npx',
      args: ['-y', 'github-server@1.2.3', '--key', 'arg-s3cr3t'],
    });
  });

  test('of Claude Code has a list for each project, and an entry that was confined by hand stays', async () => {
    const { home, project, mcp } = mcpWorkspace({ 'src/a': '' });
    const byHand = { command: 'b2c-openshell', args: ['mcp', 'run', 'npm:a', '--name', 'a', '--'] };
    const mcpServers = { files: { command: 'npx', args: ['a', './src'] } };
    writeFiles(home, {
      '.claude.json': { mcpServers: { ...mcpServers, byHand }, projects: { [project]: { mcpServers } } },
    });
    const read = () => readFileSync(join(home, '.claude.json'), 'utf8');
    const before = read();
    const { stdout } = await mcp(['wrap', '~/.claude.json', '--yes', '--no-install']);
    expect(stdout).toMatch(/"\.\/src" is relative[^]*byHand\n.*confined already/);
    expect(grantsOf(JSON.parse(read()).projects[project].mcpServers.files)).toBe(
      `npm:a --cwd ${project} --write ${project}/src`,
    );
    rmSync(join(project, 'src'), { recursive: true });
    expect((await mcp(['wrap', '~/.claude.json'])).stdout).toMatch(/its grants do not work.*does not exist/);
    await mcp(['unwrap', '~/.claude.json', '--yes']);
    expect(read()).toBe(before);
  });

  test('stays behind its link, and gets a new path to a Node that has gone', async () => {
    const { mcp, wrap, project, file, text } = client('.mcp.json', {
      mcpServers: { a: { command: 'npx', args: ['a'] } },
    });
    symlinkSync('.mcp.json', join(project, 'link.json'));
    await mcp(['wrap', 'link.json', '--yes', '--no-install']);
    const wrapped = text();
    writeFileSync(file, wrapped.replace(`"${process.execPath}"`, '"/gone/node"'));
    await wrap('--yes');
    expect([lstatSync(join(project, 'link.json')).isSymbolicLink(), text()]).toEqual([true, wrapped]);
  });

  test.for([
    ['{"mcpServers": {"a": {"env": {"T": "s3cr3t" "b"}}}}', /not valid JSON: line 1/],
    ['', /is empty/],
    ['{"mcpServers": []}', /must be an object/],
    ['{"name": "something else"}', /no list of MCP servers/],
  ])('%j is an error, and stays as it was', async ([content, message]) => {
    const { wrap, text } = client('.mcp.json', content);
    const { exitCode, stderr } = await wrap('--yes');
    expect([exitCode, stderr, text()]).toEqual([2, expect.stringMatching(message), content]);
    expect(stderr).not.toContain('s3cr3t');
  });
});

test('grants are proposed from the arguments and variables, and the rest is named', async () => {
  const npx = (args, env) => ({ command: 'npx', args: ['-y', ...args], env });
  const cases = {
    relative: [npx(['a', '--dir=./src']), 'npm:a --cwd PROJECT --write PROJECT/src'],
    readOnly: [npx(['a', '--read-only', '${workspaceFolder}']), 'npm:a --read ${workspaceFolder}'],
    data: [
      npx(['a'], { DB_PATH: '${workspaceFolder}/src/new.db' }),
      'npm:a --write ${workspaceFolder}/src --env DB_PATH',
    ],
    home: [npx(['a', '~']), 'npm:a --read ~'],
    roots: [{ command: 'uvx', args: ['mcp-server-git@1.0'] }, 'pypi:mcp-server-git==1.0 --delete PROJECT'],
    from: [{ command: 'uvx', args: ['--from', 'a[b]', 'serve', 'src'] }, 'pypi:a[b] --bin serve'],
    token: [
      npx(['a'], { A_URL: 'https://a.example.com/v1', A_KEY: '${input:key}' }),
      'npm:a --env A_URL --secret A_KEY@a.example.com',
    ],
    plain: [
      npx(['a', 'http://a.example.com'], { A_KEY: '${env:KEY}' }),
      'npm:a --env A_KEY --allow-host a.example.com:80',
    ],
    envFile: [
      { ...npx(['a']), envFile: '${workspaceFolder}/.env' },
      'npm:a --secret SLACK_BOT_TOKEN@slack.com',
    ],
    script: [
      { command: process.execPath, args: ['tool/dist/main.js'] },
      `command:${process.execPath} --cwd PROJECT --read PROJECT/tool`,
    ],
    folder: [
      { command: process.execPath, args: ['./tool', '--token', 's3cr3t', './src'] },
      `command:${process.execPath} --cwd PROJECT --read PROJECT/tool --write PROJECT/src`,
    ],
    noExtension: [
      { command: process.execPath, args: ['--env-file=.env', 'tool/start', '--token', 's3cr3t', './src'] },
      `command:${process.execPath} --cwd PROJECT --read PROJECT/tool/start --read PROJECT/.env --write PROJECT/src`,
    ],
    lists: [
      npx(['a'], {
        DIRS: '${workspaceFolder}/src,${workspaceFolder}/out',
        NODE_PATH: '${workspaceFolder}/tool',
      }),
      'npm:a --write ${workspaceFolder}/src --write ${workspaceFolder}/out --read ${workspaceFolder}/tool --env DIRS --env NODE_PATH',
    ],
    services: [
      npx(['a'], {
        A_URL: 'https://a.example.com',
        A_KEY: 'one-s3cr3t',
        B_KEY: 'two-s3cr3t',
        GH_TOKEN: 'gh-s3cr3t',
      }),
      'npm:a --env A_URL --secret A_KEY@a.example.com --env B_KEY --secret GH_TOKEN@api.github.com',
    ],
    exec: [{ command: 'npm', args: ['exec', 'a', '--', '-v'] }, 'npm:a'],
    database: [npx(['a', 'postgres://me:s3cr3t@db.example.com/shop']), /does not speak HTTP/],
    git: [npx(['git+https://me:s3cr3t@example.com/a']), /not the name of a package|exact version/],
    option: [npx(['--registry=https://s3cr3t@example.com', 'a']), /option --registry/],
    shell: [{ command: 'bash', args: ['-c', 'a | b'] }, /line for a shell/],
    missing: [{ command: 'no-such-server' }, /not on your PATH/],
    preload: [npx(['a'], { NODE_OPTIONS: '--require ./a.js' }), /outside the sandbox/],
    root: [npx(['a', '/']), /cannot be granted/],
  };
  const mcpServers = Object.fromEntries(Object.entries(cases).map(([name, [entry]]) => [name, entry]));
  const files = {
    '.env': 'SLACK_BOT_TOKEN=s3cr3t',
    'tool/package.json': {},
    'tool/start': '',
    'out/a': '',
    'tool/dist/main.js': `import './b.js';`,
  };
  const { wrap, servers, project } = client('.cursor/mcp.json', { mcpServers }, files);
  const { stdout } = await wrap('--yes');
  for (const [name, [entry, expected]] of Object.entries(cases)) {
    if (typeof expected === 'string')
      expect(grantsOf(servers()[name]), name).toBe(expected.replaceAll('PROJECT', project));
    else
      expect([servers()[name], stdout.match(`\n${name}\n(.*)`)[1]]).toEqual([
        entry,
        expect.stringMatching(expected),
      ]);
  }
  expect(servers().exec.args.filter((arg) => arg === '--')).toHaveLength(1);
  expect(stdout).not.toContain('s3cr3t');
});

describe('a desktop client', () => {
  test('starts a wrapped server with its variables, and the server never finds its token', async () => {
    const { root, file, mcp, start, servers, project } = client('.vscode/mcp.json', '');
    const api = await tokenApi(root, 'api');
    const env = {
      API_URL: `https://${api.host}`,
      API_TOKEN: '${input:token}',
      API_KEY: 'written-s3cr3t',
      NODE_EXTRA_CA_CERTS: api.cert,
    };
    writeFiles(project, {
      '.vscode/mcp.json': {
        servers: { probe: { command: 'node', args: [PROBE, '${workspaceFolder}', './src'], env } },
      },
    });
    const xdg = { XDG_STATE_HOME: join(root, 'state'), XDG_DATA_HOME: join(root, 'data') };
    await mcp(['wrap', file, '--yes'], { env: xdg, reject: true });

    const { run } = await start(servers().probe, { workspaceFolder: project, 'input:token': 'typed-s3cr3t' });
    expect(await run(`fs.readFileSync(process.argv[3] + '/a.txt', 'utf8')`)).toBe('text');
    await run(
      `fetch(process.env.API_URL, { headers: { authorization: 'Bearer ' + process.env.API_TOKEN } })`,
    );
    expect(api.requests[0].headers.authorization).toBe('Bearer typed-s3cr3t');
    expect(
      JSON.stringify(await run(`[process.env, fs.readFileSync('.vscode/mcp.json', 'utf8')]`)),
    ).not.toContain('s3cr3t');
  });

  test('starts a Python script with its modules', async () => {
    const script = `import json, sys, greeting
for line in sys.stdin:
    request = json.loads(line)
    result = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": greeting.NAME, "version": "1"}}
    if "id" in request: print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)`;
    const mcpServers = { own: { command: 'python3', args: ['-u', 'tools/server.py'] } };
    const { wrap, start, servers } = client(
      '.mcp.json',
      { mcpServers },
      { 'tools/server.py': script, 'tools/greeting.py': 'NAME = "own"' },
    );
    await wrap('--yes');
    expect((await start(servers().own)).client.getServerVersion().name).toBe('own');
  });

  test('needs no further consent for the one folder that only it knows', async () => {
    const { home, mcp, start, project } = mcpWorkspace({ 'a/f': 'text', 'b/f': '' });
    writeFiles(home, {
      '.cursor/mcp.json': { mcpServers: { probe: { command: 'node', args: [PROBE, '${workspaceFolder}'] } } },
    });
    const { stdout } = await mcp(['wrap', '~/.cursor/mcp.json', '--yes']);
    expect(stdout).toContain('whichever folder the client gives for ${workspaceFolder}');
    const { probe } = JSON.parse(readFileSync(join(home, '.cursor/mcp.json'), 'utf8')).mcpServers;
    const { run } = await start(probe, { workspaceFolder: join(project, 'a') });
    expect(
      await run(`[fs.readFileSync(process.argv[2] + '/f', 'utf8'), fs.existsSync('${project}/b')]`),
    ).toEqual(['text', false]);
    const twoFolders = probe.args
      .slice(2)
      .flatMap((word) =>
        word === '--write' ? ['--write', 'b', word] : word.replace('${workspaceFolder}', 'a'),
      );
    expect((await mcp(twoFolders)).stderr).toMatch(/needs your consent/);
  });
});
