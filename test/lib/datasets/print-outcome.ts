import { readCaptions } from '../../../lib/datasets/read-captions';
import { readQuestions } from '../../../lib/datasets/read-questions';

// Run by limits.test.ts in a process with little memory: prints one line for each file.
async function printOutcomes() {
  const videos = Array.from({ length: 5031 }, (_, index) => `v${index}`);
  for (const file of process.argv.slice(2)) {
    const count = /captions[^/]*$/.test(file)
      ? readCaptions(file, { videos }).then(({ tracks }) => tracks.size)
      : readQuestions({ questions: file }).then(({ questions }) => questions.length);
    console.log(await count.then(String, (error) => `${error.name} ${error.faults?.[0]}`));
  }
}

void printOutcomes();
