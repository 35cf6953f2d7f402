import { type Browser, chromium } from 'playwright-core';
import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];

const executablePath =
  process.env.VIDQA_CHROMIUM || NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean) || undefined;

/** `describe` for tests that need Chromium or Chrome. */
export function describeWithBrowser(title: string, tests: () => void) {
  if (executablePath) return describe(title, tests);
  process.stderr.write(`Skipped, because no Chromium or Chrome is on PATH and VIDQA_CHROMIUM is not set: ${title}\n`);
  describe.skip(title, tests);
}

/** A headless browser. The caller closes it. */
export function openBrowser(): Promise<Browser> {
  if (!executablePath) throw new Error('Install Chromium or Chrome, or set VIDQA_CHROMIUM to its path.');
  return chromium.launch({ executablePath });
}
