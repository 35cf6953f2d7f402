import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import { buildOnce, cacheFolder } from './cache';
import type { Notify } from './notify';
import { runProgram } from './run-program';

const MICROMAMBA_RELEASE = 'https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0';
const CONDA_PLATFORMS: Record<string, string> = {
  'linux x64': 'linux-64',
  'linux arm64': 'linux-aarch64',
  'darwin x64': 'osx-64',
  'darwin arm64': 'osx-arm64',
};

/** Installs a conda-forge package such as `ffmpeg=9.0.2` for this user, once. Gives the folder of its programs. */
export async function installPackage(spec: string, notify: Notify): Promise<string> {
  const folder = join(cacheFolder(), 'programs', spec.replaceAll('=', '-').replaceAll('*', ''));
  await buildOnce(folder, notify, async (prefix) => {
    const micromamba = await findMicromamba(notify);
    notify(`Installing ${spec} from conda-forge into ${cacheFolder()} (first use only)`);
    const began = Date.now();
    const progress = setInterval(
      () => notify(`Still installing ${spec} (${Math.round((Date.now() - began) / 1000)} s)`),
      15_000,
    );
    try {
      const places = ['--root-prefix', join(cacheFolder(), 'mamba'), '--prefix', join(prefix, 'env')];
      await runProgram(micromamba, ['create', '--yes', ...places, '--override-channels', '-c', 'conda-forge', spec]);
    } finally {
      clearInterval(progress);
    }
  });
  return join(folder, 'env', 'bin');
}

async function findMicromamba(notify: Notify): Promise<string> {
  const own = await which('micromamba', { nothrow: true });
  if (own) return own;
  const platform = CONDA_PLATFORMS[`${process.platform} ${process.arch}`];
  if (!platform) throw new Error('vidqa installs programs on Linux and macOS only. On Windows, use WSL.');
  const folder = join(cacheFolder(), 'programs', 'micromamba');
  await buildOnce(folder, notify, async (empty) => {
    const url = `${MICROMAMBA_RELEASE}/micromamba-${platform}`;
    notify(`Downloading micromamba, which installs programs without root, from ${url}`);
    const { download, fetchText } = await import('./download.js');
    await download(url, (await fetchText(`${url}.sha256`)).slice(0, 64), join(empty, 'micromamba'), notify);
    await chmod(join(empty, 'micromamba'), 0o755);
  });
  return join(folder, 'micromamba');
}
