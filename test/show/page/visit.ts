import { serveUi } from '../api/serve-ui.js';
import { useBrowser } from './browser.js';

/** The result serves a cluster, and opens the page on it. */
export function useVisits(test) {
  const open = useBrowser(test);
  return async (t, cluster, query = '', { ui, ...options } = {}) => {
    const api = await serveUi(t, cluster, ui);
    const opened = await open(t, `${api.url}/${query}`, options);
    await opened.page.waitForSelector('.sheet');
    return { api, ...opened };
  };
}

export const texts = (page, selector) => page.locator(selector).allTextContents();

/** Has the page read everything again now, as it does when its tab comes back into view. */
export const refresh = (page) => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
