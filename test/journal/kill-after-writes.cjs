// Preloaded into the CLI: kills it right after its write number KILL_AFTER to a file of the journal.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { openSync, writeFileSync } = fs;
const paths = new Map();
let left = Number(process.env.KILL_AFTER);

fs.openSync = (path, ...rest) => {
  const fd = openSync(path, ...rest);
  paths.set(fd, path);
  return fd;
};
fs.writeFileSync = (file, ...rest) => {
  writeFileSync(file, ...rest);
  const isJournals = /\/journal(-keys)?\//.test(paths.get(file) ?? file);
  if (isJournals && (left -= 1) === 0) process.kill(process.pid, 'SIGKILL');
};
syncBuiltinESMExports();
