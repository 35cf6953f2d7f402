// Run before `npm start` and `npm test`. It is JavaScript because a bare clone has no compiler yet.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

try {
  if (changedAt('node_modules/.package-lock.json') < changedAt('npm-shrinkwrap.json')) {
    console.error('Installing packages');
    run('npm ci --include=dev --no-audit --no-fund --loglevel=error --ignore-scripts');
  }
  run('npm run --silent build');
} catch (error) {
  process.exit(error.status ?? 1);
}
