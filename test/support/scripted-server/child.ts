import { startScriptedServer } from './start-scripted-server';

// The channel closes when the parent ends in any way, so no server is left behind.
process.on('disconnect', () => process.exit());
void startScriptedServer().then(({ url }) => process.send?.(url));
