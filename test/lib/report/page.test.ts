import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { findProgram } from '../../../infra/programs';
import { buildReport } from '../../../lib/report/build-report';
import { clipKey, frameKey, putMedia } from '../../../lib/store/media';
import type { RunStore } from '../../../lib/store/runs/run-store';
import { describeWithBrowser, openBrowser } from '../../support/browser';
import { failed, madeUpQuestions, marked, stageUsage } from '../../support/made-up-run';
import { makeNumberedVideo } from '../../support/videos';
import { eventEvidence, footage, frameEvidence, scratch, store, writeExampleRun } from './example-run';

describeWithBrowser('the report in a browser', () => {
  const report = scratch('my #1 report.html');
  let browser: Browser;
  let page: Page;
  let run: RunStore;
  let faults: string[];

  const open = (file: string, fragment = '') => page.goto(`${pathToFileURL(file)}#${fragment}`);
  const texts = async (selector: string) => {
    await page.waitForSelector(selector, { state: 'attached' });
    return page.locator(selector).allTextContents();
  };
  const drawn = () =>
    page.waitForFunction(
      () => document.querySelector('main *') && !document.querySelector('[aria-busy], .chart:empty'),
    );

  beforeAll(async () => {
    const ffmpeg = await findProgram('ffmpeg', () => {});
    const made = async (name: string, encoding?: string[]) =>
      readFileSync(await makeNumberedVideo(ffmpeg, scratch(name), { seconds: 2, encoding }));
    await putMedia(store, frameKey(footage, 1.5), await made('frame.jpg', ['-frames:v', '1']));
    await putMedia(store, clipKey(footage, { start: 1, end: 3 }), await made('clip.mp4'));
    run = await writeExampleRun();
    await buildReport([run], { output: report, clips: 2, evidenceSpans: new Map([['q0', [{ start: 1, end: 3 }]]]) });
    browser = await openBrowser();
  }, 600_000);
  afterAll(() => browser?.close());

  beforeEach(async () => {
    faults = [];
    page = await browser.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  });
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  test('shows the results beside the published ones, then cost and sweeps', async () => {
    await open(report);
    expect(await texts('.warning p')).toEqual([expect.stringContaining('is partial')]);
    expect((await texts('.own tr:nth-child(2) td')).slice(0, 3)).toEqual(['events,window=3', 'model', '90.0']);
    expect(await texts('tr:has-text("VidCtx"):visible')).toContainEqual(expect.stringContaining('Mistral-7B70.7'));
    expect(await texts('.card:has(h2:text("Grounding")) td')).toContain('66.7');
    expect(await texts('summary')).toEqual(expect.arrayContaining(['EgoSchema, full', 'STAR, val']));

    await page.click('nav >> text=Cost');
    expect(await texts('.card:first-of-type .keys .frontier .name')).toEqual([
      'events,window=3model: model',
      'events,window=5model: model',
    ]);
    expect(await texts('.card:first-of-type circle title')).toHaveLength(10);

    await page.click('nav >> text=Sweeps');
    expect(await texts('.pairs circle title')).toEqual(['window=3 \n90.0%', 'window=5 \n100.0%']);
  });

  test('searches, filters and pages the questions, and comes back to the same list', async () => {
    const count = async () => (await texts('.note'))[0];
    await open(report, 'view=questions');
    await page.click('text=Next');
    await page.waitForSelector('text=Page 2 of 3');
    expect((await texts('a.question'))[0]).toContain('part 50?');

    const counts = { Failed: 1, Pending: 1, 'With clips': 2, 'Systems disagree': 13, Wrong: 13 };
    for (const [outcome, expected] of Object.entries(counts)) {
      await page.getByLabel('outcome').selectOption(outcome);
      expect(await count()).toBe(`${expected} of 130 questions`);
    }
    for (const [menu, value] of Object.entries({ system: 'events,window=5', type: 'CW' })) {
      await page.getByLabel(menu).selectOption(value);
      expect(await count()).toBe('0 of 130 questions');
      await page.getByLabel(menu).selectOption('');
    }
    await page.getByLabel('search').fill('SEWING v1');
    expect(await count()).toBe('4 of 130 questions');

    await page.click('a.question');
    await page.waitForSelector('.asked:text("part 10?")');
    await page.click('text=Next');
    await page.waitForSelector('text=Because w3 q100');
    await page.click('text=Back to the list');
    expect(await texts('a.question')).toHaveLength(4);
  });

  test("draws a question's curve, frame and clip, and another system's frame scores", async () => {
    await open(report, 'view=questions&question=0');
    await drawn();
    expect(await texts('.choices .right, .choices .wrong')).toEqual(['Acookingcorrect', 'Bpaintingchosen']);
    expect(await page.locator('[aria-description=raw] path').getAttribute('d')).toMatch(/^M[^M]+M[^M]+$/);
    expect(await page.locator('[aria-description=smoothed] path, [aria-description=threshold] line').count()).toBe(2);
    expect(await page.locator('.chart rect').count()).toBe(2);
    expect(await texts('.chart circle title')).toEqual(['0:01 w3 q0 1', '0:02 w3 q0 2', '0:05 w3 q0 5']);
    expect(await texts('.event .captions')).toEqual(['0:01w3 q0 10:02w3 q0 2', '0:05w3 q0 5']);
    expect(await texts('.legend span')).toContain('Annotated evidence');
    await page.waitForFunction(() => document.querySelector('img')?.naturalWidth === 96);
    await page.locator('video').evaluate((clip: HTMLVideoElement) => clip.play());
    expect(await page.locator('video').evaluate((clip: HTMLVideoElement) => clip.duration)).toBe(2);

    await page.click('.system:has-text("frames")');
    expect(await texts('[aria-label=cell] title')).toEqual([
      'A at 0:01: 0.9',
      'B at 0:01: 0.1',
      'A at 0:05: 0.4',
      'B at 0:05: 0.6',
    ]);
    await page.click('text=Next');
    expect(await texts('.card:has-text("Failed: refused") p')).toEqual(['I cannot help.']);
  });

  test('no view is wider than a phone', async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    for (const view of ['results', 'cost', 'sweeps', 'questions', 'questions&question=0']) {
      await page.goto('about:blank');
      await open(report, `view=${view}`);
      await drawn();
      expect([view, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([view, 360]);
    }
  });

  test("one question's page has that question alone", async () => {
    const { file, notices } = await buildReport([run], { output: scratch('one.html'), onlyQuestion: 'q70' });
    await open(file);
    await page.waitForSelector('text=Because w3 q70');
    expect([await page.locator('nav a, .steps').count(), notices]).toEqual([0, []]);
    expect(readFileSync(file, 'utf8')).not.toContain('part 71');
  });

  test("two runs' answers to the same question are listed together", async () => {
    const variants = [{ outcome: () => undefined }];
    const other = await writeExampleRun({ name: 'other', questions: madeUpQuestions(1), variants });
    await open((await buildReport([run, other], { output: scratch('two.html') })).file, 'view=questions');
    expect(await texts('a.question:first-of-type .chip')).toEqual(['B ✗', 'A ✓', 'A ✓', 'pending']);
    expect(await texts('.note')).toEqual(['130 of 130 questions']);
  });

  test('a page without its folder says what is missing', async () => {
    mkdirSync(scratch('moved'));
    copyFileSync(report, scratch('moved/page.html'));
    await open(scratch('moved/page.html'), 'view=questions&question=0');
    expect(await texts('.warning')).toEqual([expect.stringContaining('Keep the folder my #1 report-files beside')]);
    expect(faults.splice(0)).toEqual([expect.stringContaining('ERR_FILE_NOT_FOUND')]);
  });

  test('its policy lets no request out', async () => {
    const received = jest.fn((_request, response) => response.end());
    const server = createServer(received);
    await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
    await open(report);
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    await page.evaluate(async (src) => {
      const load = (tag: string) =>
        new Promise((done) =>
          document.body.append(Object.assign(document.createElement(tag), { src, onload: done, onerror: done })),
        );
      await Promise.allSettled([fetch(src), ...['img', 'script', 'video'].map(load)]);
    }, url);
    server.close();
    expect(received).not.toHaveBeenCalled();
    expect(faults.splice(0)).toContainEqual(expect.stringContaining('Content Security Policy'));
  });

  test('markup in any text stays text', async () => {
    const text = '</script><!--<script><img class=injected src=x onerror=alert(1)>"&amp; $& =1+1';
    const answer = { captions: 1, notes: { [text]: 1 }, usage: [stageUsage(text, 'work', { served: [text] })] };
    const variant = (value: string) => ({ name: `${text},x=${value}`, method: text, options: { x: value } });
    const marks = await writeExampleRun({
      name: 'markup',
      model: text,
      data: { file: text },
      questions: madeUpQuestions(1, () => ({
        id: text,
        video: text,
        type: text,
        question: text,
        choices: [text, 'b'],
      })),
      variants: [
        {
          ...variant(text),
          outcome: (q) => marked(q, true, answer),
          detail: () => ({ evidence: { ...eventEvidence(text), ...frameEvidence(text) } }),
        },
        { ...variant('b'), outcome: () => failed('unparsed', text) },
      ],
    });
    const { file } = await buildReport([marks], { output: scratch('markup.html') });
    const places = {
      results: ['h2', 'td', 'summary', '.note'],
      cost: ['.keys', 'circle title'],
      sweeps: ['h2', 'svg text'],
      questions: ['a.question', 'option'],
      'questions&question=0': ['.asked', '.choices', '.quoted', '.captions', 'circle title', '.evidence .choices'],
      'questions&question=0&answer=1': ['.quoted'],
    };
    for (const [view, selectors] of Object.entries(places)) {
      await page.goto('about:blank');
      await open(file, `view=${view}`);
      await drawn();
      for (const selector of selectors) expect(await texts(selector)).toContainEqual(expect.stringContaining(text));
      expect(await page.locator('.injected').count()).toBe(0);
    }
  });
});
