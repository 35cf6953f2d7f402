// A user's script: one run through the built library, with the options that are given as JSON.
import vidqa from '../../dist/api/index.js';

console.log(JSON.stringify(await vidqa.run(JSON.parse(process.argv[2]))));
