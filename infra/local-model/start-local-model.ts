import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type RunningService, runningService, startService } from '../background-service';
import type { Notify } from '../notify';
import { LOOPBACK } from '../ports';
import { servicesFolder } from '../service-record';
import { textEngine, visionEngine } from './engines';
import type { LocalModel } from './local-model';

export function serviceName({ id, revision }: LocalModel): string {
  return `${basename(id)}-${revision}`.replace(/[^\w.-]/g, '_');
}

/** Serves a model for this home through an OpenAI-compatible API on loopback, until `stopServices`. */
export async function startLocalModel(
  model: LocalModel,
  home: string,
  notify: Notify,
): Promise<{ baseUrl: string; apiKey: string }> {
  const name = serviceName(model);
  // The key keeps out web pages and the machine's other users. It outlasts a restart, as workers hold on to it.
  const keyFile = join(servicesFolder(home), `${name}.key`);
  const { ports } =
    runningService<'http'>(home, { name, needsFile: keyFile }) ?? (await start(model, home, keyFile, notify));
  return { baseUrl: `http://${LOOPBACK}:${ports.http}/v1`, apiKey: await readFile(keyFile, 'utf8') };
}

async function start(
  model: LocalModel,
  home: string,
  keyFile: string,
  notify: Notify,
): Promise<RunningService<'http'>> {
  const engine = await (model.takesPictures ? visionEngine : textEngine)(notify);
  const files = await model.fetch(notify);
  return startService(home, {
    name: serviceName(model),
    usualPorts: { http: 0 },
    needsFile: keyFile,
    async command({ http }) {
      notify(`Starting ${model.id}`);
      // An empty key file would leave the server open.
      if (!existsSync(keyFile) || (await readFile(keyFile)).length === 0) {
        await writeFile(keyFile, randomBytes(24).toString('hex'), { mode: 0o600 });
      }
      return engine({ model, files, port: http, keyFile });
    },
    isReady: (_log, { http }) =>
      fetch(`http://${LOOPBACK}:${http}/health`, { signal: AbortSignal.timeout(5000) }).then(
        (response) => response.ok,
        () => false,
      ),
  });
}
