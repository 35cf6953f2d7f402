import type { Client } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { runningTemporal, startTemporal } from '../../infra/temporal-server';
import { messageOf } from '../../lib/core/failure';
import { makeHome, type Settings } from '../settings/settings';

export interface TemporalTarget {
  connection: ClientConnectConfig['connectionOptions'];
  namespace: string;
  ui?: string;
  /** It is the home's own dev server. */
  isLocal: boolean;
}

/** The cluster that the settings name, else the home's dev server, which is started if it is not running. */
export async function temporalTarget(settings: Settings): Promise<TemporalTarget> {
  makeHome(settings.home);
  return (await clusterOf(settings)) ?? localTarget(await startTemporal(settings.home, settings.notify));
}

async function runningTarget(settings: Settings): Promise<TemporalTarget | undefined> {
  const cluster = await clusterOf(settings);
  const server = cluster ? undefined : await runningTemporal(settings.home);
  return cluster ?? (server && localTarget(server));
}

/** Throws an error that names the server and the remedy. */
export const unreachable =
  ({ connection, isLocal }: TemporalTarget) =>
  (cause: unknown): never => {
    const remedy = isLocal ? 'Try "vidqa down", then the same command.' : 'Check TEMPORAL_ADDRESS and the cluster.';
    throw new Error(`${connection.address} does not answer (${messageOf(cause)}). ${remedy}`, { cause });
  };

/** For a command that serves no queue. It starts no server, and does nothing where none is running. */
export async function withClient<T>(settings: Settings, work: (client: Client) => Promise<T>): Promise<T | undefined> {
  const target = await runningTarget(settings);
  if (!target) return undefined;
  const { Client, Connection } = await import('@temporalio/client');
  const connection = await Connection.connect(target.connection).catch(unreachable(target));
  return work(new Client({ connection, namespace: target.namespace })).finally(() => connection.close());
}

export function workflowLink({ ui, namespace }: TemporalTarget, workflowId: string): string | undefined {
  return (
    ui &&
    `${ui.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(workflowId)}`
  );
}

async function clusterOf({ config: { temporal = {} } }: Settings): Promise<TemporalTarget | undefined> {
  const { TEMPORAL_ADDRESS, TEMPORAL_PROFILE, TEMPORAL_CONFIG_FILE } = process.env;
  // A default profile that the user keeps for other work must not redirect a local run.
  const usesProfile = Boolean(TEMPORAL_PROFILE || TEMPORAL_CONFIG_FILE);
  if (!TEMPORAL_ADDRESS && !temporal.address && !usesProfile) return undefined;
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  const { connectionOptions, namespace } = loadClientConnectConfig({ disableFile: !usesProfile });
  return {
    connection: { ...connectionOptions, address: connectionOptions.address ?? temporal.address },
    namespace: namespace ?? temporal.namespace ?? 'default',
    ui: temporal.ui,
    isLocal: false,
  };
}

function localTarget({ address, uiUrl }: { address: string; uiUrl: string }): TemporalTarget {
  return { connection: { address }, namespace: 'default', ui: uiUrl, isLocal: true };
}
