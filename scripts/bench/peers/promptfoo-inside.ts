// Runs inside the network namespace, with a model server of its own: FOLDER SET_UP NODE PROMPTFOO.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { runProgram } from '../../../infra/run-program';
import { spawnScriptedServer } from '../../../test/support/scripted-server/spawn-scripted-server';
import { timed } from '../bench';
import { MODEL, type SetUp } from './contender';

async function main([folder = '', setUp = '', node = '', promptfoo = '']: string[]): Promise<void> {
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'promptfoo may run only where loopback is all there is.');
  const server = await spawnScriptedServer();
  try {
    process.chdir(folder);
    const provider = { id: `openai:chat:${MODEL}`, config: { apiBaseUrl: server.url, apiKey: 'none', temperature: 0 } };
    const config = { prompts: ['{{text}}'], providers: [provider], tests: 'file://tests.jsonl' };
    writeFileSync('config.json', JSON.stringify(config));
    const off = ['TELEMETRY', 'UPDATE', 'SHARING', 'DEBUG_LOG'].map((name) => [`PROMPTFOO_DISABLE_${name}`, '1']);
    const env = { ...process.env, ...Object.fromEntries(off), HOME: folder };
    const { concurrency, cache }: SetUp = JSON.parse(setUp);
    // Its database of results is its log, and stays on.
    const flags = [
      '--max-concurrency',
      `${concurrency}`,
      '--no-table',
      '--no-progress-bar',
      ...(cache ? [] : ['--no-cache']),
    ];
    const { seconds } = await timed(() =>
      runProgram(node, [promptfoo, 'eval', '-c', 'config.json', ...flags], { env }),
    );
    writeFileSync('timing.json', JSON.stringify({ seconds, stats: await server.stats() }));
  } finally {
    await server.stop();
  }
}

void main(process.argv.slice(2));
