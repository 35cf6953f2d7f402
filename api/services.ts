import { stopServices } from '../infra/stop-services';
import { temporalTarget } from './launch/temporal-target';
import { homeOf, type Place, readSettings } from './settings/settings';

/** Starts the home's Temporal server, unless the settings name a cluster. Runs do this by themselves. */
export async function up(place: Place = {}): Promise<{ address: string; ui: string | null }> {
  const { connection, ui } = await temporalTarget(await readSettings(place));
  return { address: connection.address ?? '', ui: ui ?? null };
}

/** Stops the home's background workers, local model and Temporal server. Nothing stored is lost. */
export async function down(place: Place = {}): Promise<{ stopped: string[] }> {
  return { stopped: await stopServices(homeOf(place)) };
}
