import { chromium } from 'playwright-core';
import { programPath } from '../../../tools/sandbox/programs.js';

async function launchBrowser() {
  const quiet = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
  ];
  return chromium.launch({ executablePath: await programPath('chromium'), args: quiet });
}

/** One Chromium for a test file. The result opens a page, and notes its faults and the addresses that it asks for. */
export function useBrowser(test) {
  let browser;
  test.before(async () => void (browser = await launchBrowser()));
  test.after.always(() => browser?.close());
  return async (t, url, options = {}) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
    t.teardown(() => context.close());
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const faults = [];
    const requests = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(url);
    return { page, faults, requests };
  };
}
