import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand, GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { choosePorts, LOOPBACK } from '../../infra/ports';
import { findProgram } from '../../infra/programs';
import { minimalEnvironment } from '../../infra/run-program';
import { waitUntil } from '../../infra/wait-until';

const SERVERS = ['master', 'volume', 'filer', 's3'] as const;
const BUCKET = 'vidqa';

type Ports = Record<`${(typeof SERVERS)[number]}.port${'' | '.grpc'}`, number>;
type S3Environment = Record<`AWS_${'ENDPOINT_URL' | 'ACCESS_KEY_ID' | 'SECRET_ACCESS_KEY' | 'REGION'}`, string>;

export interface SeaweedFs {
  env: S3Environment;
  bucket: string;
  pid: number;
  ports: Ports;
  stop(): Promise<void>;
}

/** A real S3 server on loopback, with one bucket. To restart one, pass its folder and its `ports`. */
export async function startSeaweedFs(folder: string, earlierPorts?: Ports): Promise<SeaweedFs> {
  const weed = await findProgram('weed', console.error);
  const anyPorts = Object.fromEntries(
    SERVERS.flatMap((name) => [`${name}.port`, `${name}.port.grpc`]).map((flag) => [flag, 0]),
  );
  const ports = await choosePorts(anyPorts as Ports, earlierPorts);
  const env: S3Environment = {
    AWS_ENDPOINT_URL: `http://${LOOPBACK}:${ports['s3.port']}`,
    AWS_ACCESS_KEY_ID: 'vidqa-test',
    AWS_SECRET_ACCESS_KEY: 'vidqa-test-secret',
    AWS_REGION: 'us-east-1',
  };
  const flags = {
    ...ports,
    dir: folder,
    ip: LOOPBACK,
    'ip.bind': LOOPBACK,
    'master.telemetry': false,
    // A restarted master waits this long for peers, of which it has none.
    'master.electionTimeout': '1s',
    'master.volumeSizeLimitMB': 256,
    'volume.max': 100,
    'volume.minFreeSpace': '100MiB',
    's3.port.iceberg': 0,
  };

  mkdirSync(folder, { recursive: true });
  const logFile = join(folder, 'weed.log');
  const log = openSync(logFile, 'a');
  const args = ['server', '-s3', ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)];
  const child = spawn(weed, args, {
    cwd: folder,
    env: { ...minimalEnvironment(), ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  const exit = once(child, 'exit');
  const hasEnded = (): boolean => child.exitCode !== null || child.signalCode !== null;
  const stop = async (): Promise<void> => {
    child.kill('SIGKILL');
    await exit;
  };

  if (!(await waitUntil(async () => hasEnded() || (await storesAndServes(env)), 90_000)) || hasEnded()) {
    await stop();
    throw new Error(`SeaweedFS did not start:\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
  }
  return { env, bucket: BUCKET, pid: child.pid as number, ports, stop };
}

export function directClient(env: S3Environment): S3Client {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return new S3Client({
    endpoint: env.AWS_ENDPOINT_URL,
    region: env.AWS_REGION,
    credentials: { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey: env.AWS_SECRET_ACCESS_KEY },
    forcePathStyle: true,
    maxAttempts: 1,
  });
}

async function storesAndServes(env: S3Environment): Promise<boolean> {
  const client = directClient(env);
  const object = { Bucket: BUCKET, Key: 'readiness-probe' };
  const options = { abortSignal: AbortSignal.timeout(5000) };
  // Large enough to go to a volume, not only into the filer's index.
  const body = String(Math.random()).repeat(1000);
  try {
    // Fails after a restart, when the bucket exists. If it really is missing, the put says so.
    await client.send(new CreateBucketCommand({ Bucket: BUCKET }), options).catch(() => {});
    await client.send(new PutObjectCommand({ ...object, Body: body }), options);
    const reply = await client.send(new GetObjectCommand(object), options);
    return (await reply.Body?.transformToString()) === body;
  } catch {
    return false;
  } finally {
    client.destroy();
  }
}
