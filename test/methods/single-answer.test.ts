import { findsKey, runMethod } from './run-method';

const world = {
  seconds: 8,
  scene: (time) => (Math.floor(time) === 5 ? 'key' : `wall ${Math.floor(time)}`),
  reply: findsKey,
};

describe('llovi', () => {
  test('answers from every caption in one call, so thinning can lose the evidence', async () => {
    const { answer, verbs, prompt } = await runMethod('llovi', world);
    expect(answer).toMatchObject({ choice: 1, captions: 8 });
    expect(verbs).toEqual(['captions: caption', 'answer: ask']);
    expect(prompt).toContain('wall 4\nkey\nwall 6');
    expect((await runMethod('llovi', world, { clipSeconds: 2 })).answer).toMatchObject({ choice: 0, captions: 4 });
  });

  test('with a summary, answers from that alone', async () => {
    const reply = (call) => (call.stage === 'summary' ? 'Only walls.' : findsKey(call));
    const { answer, inStage } = await runMethod('llovi', { ...world, reply }, { summary: true });
    expect(answer.choice).toBe(0);
    expect(inStage('summary').map(({ text }) => text)).toEqual([
      expect.stringMatching(/\nkey\n[\s\S]*500 words.*What is held\?/),
    ]);
  });
});

test("qvid answers in one call from captions made with the question, which are VidCtx's requests too", async () => {
  const { answer, calls, inStage } = await runMethod('qvid', world);
  expect([answer.choice, answer.captions, calls.length]).toEqual([1, 64, 65]);
  expect(calls[0]!.text).toContain('What is held?');
  expect(inStage('captions')).toEqual((await runMethod('vidctx', world)).inStage('captions'));
  expect((await runMethod('qvid', world, { frames: 2 })).answer.choice).toBe(0);
});

test('direct shows all its frames in one call', async () => {
  const seeing = { ...world, reply: ({ frames }: any) => (frames.map(world.scene).includes('key') ? 'B' : 'A') };
  const { answer, calls } = await runMethod('direct', seeing, { frames: 4 });
  expect(answer.choice).toBe(1);
  expect(calls).toMatchObject([{ role: 'vision', frames: [1, 3, 5, 7] }]);
  expect((await runMethod('direct', seeing, { frames: 2 })).answer.choice).toBe(0);
});

test('blind makes one call that holds nothing of the video, and never guesses', async () => {
  const { answer, calls } = await runMethod('blind', {
    ...world,
    reply: ({ text }) => (/wall/.test(text) ? 'A' : 'a pen'),
  });
  expect([answer.choice, calls.length, calls[0]!.frames]).toEqual([2, 1, undefined]);
  await expect(runMethod('blind', { ...world, reply: () => 'I cannot see it.' })).rejects.toMatchObject({
    failure: { cause: 'unparsed' },
  });
});
