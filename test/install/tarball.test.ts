import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../../infra/programs';
import { useLab } from '../support/lab';
import { makeNumberedVideo } from '../support/videos';

const ROOT = join(__dirname, '../..');
const lab = useLab();

async function command(program: string, args: string[], cwd = lab.folder): Promise<string> {
  // Without npm's own variables, which would point an inner npm at this checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), VIDQA_HOME: lab.home, VIDQA_TEMPORAL_PORT: '0' };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

test('the packed command and typed library run outside the checkout, local embedder included', async () => {
  await lab.vidqa(['up']);
  // The tests share dist/, so packing must not build it again.
  const [{ filename }] = JSON.parse(
    await command('npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', lab.folder], ROOT),
  );
  lab.write('package.json', '{ "private": true, "type": "module" }');
  await command('npm', ['install', `./${filename}`, '--prefer-offline', '--no-audit', '--no-fund']);

  const [, questions] = lab.data(1);
  await makeNumberedVideo(await findProgram('ffmpeg', console.error), lab.write('videos/v0.mp4', ''), { seconds: 3 });
  copyFileSync(join(ROOT, 'examples/own-method/best-captions.ts'), join(lab.folder, 'best-captions.ts'));
  const vidqa = join(lab.folder, 'node_modules/.bin/vidqa');
  const flags = ['--questions', questions!, '--videos', 'videos', ...lab.model('m'), '--name', 'packed', '--json'];
  const { variants } = JSON.parse(await command(vidqa, ['run', 'videoevent,./best-captions.ts', ...flags]));
  expect(variants).toMatchObject([
    { method: 'videoevent', answered: 1 },
    { method: 'best-captions', answered: 1 },
  ]);

  const noChat = ['relevance=embedding', 'answerBy=similarity', 'background=none'].flatMap((set) => ['--set', set]);
  const embedded = JSON.parse(await command(vidqa, ['run', 'videoevent', ...lab.data(1), ...noChat, '--json']));
  expect(embedded.variants).toMatchObject([{ answered: 1 }]);

  lab.write(
    'main.ts',
    `import { report, run, type RunStatus } from 'vidqa';
     const options = { questions: ${JSON.stringify(questions)}, videos: 'videos', model: 'm', baseUrl: '${lab.server.url}' };
     const status: RunStatus = await run({ methods: ['llovi'], ...options });
     await report(['packed', status.name]);
     // @ts-expect-error: the types are real.
     status.variants[0]?.accuracy?.length;
     console.log(status.state);`,
  );
  const compiler = [
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    'main.ts',
    'best-captions.ts',
  ];
  await command(join(ROOT, 'node_modules/.bin/tsc'), compiler);
  expect(await command(process.execPath, ['main.js'])).toBe('completed\n');
}, 400_000);
