// The process that serves one text model. Its only argument is its settings, as JSON.
import { startServer } from './server';

startServer(JSON.parse(process.argv[2] ?? '')).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
