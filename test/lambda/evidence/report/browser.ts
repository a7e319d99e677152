import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { buildReport } from '../../../../lambda/evidence/report/build.ts';
import { renderHtml } from '../../../../lambda/evidence/report/html/page.ts';
import { scratchFolder } from '../../../cli/scratch-folder.ts';
import { findChromium } from './chromium.mjs';
import { storedFleet } from './stored-fleet.ts';

export type Fill = (fleet: ReturnType<typeof storedFleet>) => Promise<unknown>;

/** Starts Chromium for a suite. The result opens the report of a store that `fill` writes. */
export function reportOpener() {
  const scratch = scratchFolder();
  let browser: Browser;
  let pages = 0;

  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: findChromium(),
      args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND'],
    });
  });
  afterAll(() => browser?.close());

  return async (fill: Fill, device: BrowserContextOptions = {}) => {
    const fleet = storedFleet(join(scratch.path, String(pages++)));
    await fill(fleet);
    const file = join(fleet.folder, 'report.html');
    writeFileSync(
      file,
      renderHtml(await buildReport(fleet, { kind: 'latest' }, new Date('2027-01-10T08:16Z'))),
    );
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], ...device });
    const requests: string[] = [];
    const errors: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    const url = pathToFileURL(file).href;
    await page.goto(url);
    return { page, url, requests, errors };
  };
}

/** The cluster of each finding that the filters leave. */
export const shownIn = async (page: Page) =>
  (await page.locator('.cause tbody tr:not([hidden]) b').allTextContents()).sort();
