import test from 'ava';
import { dashboards } from './read-dashboards.js';

for (const { uid, panels: withRows } of dashboards) {
  const panels = withRows.filter(({ type }) => type !== 'row');

  test(`the panels of ${uid} fill the grid, with no overlap and no hole`, (t) => {
    const cells = withRows.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, index) => (y + Math.floor(index / w)) * 24 + x + (index % w)),
    );
    t.true(withRows.every(({ gridPos }) => gridPos.x + gridPos.w <= 24));
    t.deepEqual(
      cells.toSorted((a, b) => a - b),
      [...cells.keys()],
    );
  });

  test(`each panel of ${uid} has its own id and title, a description and the chosen data source`, (t) => {
    t.is(new Set(withRows.map(({ id }) => id)).size, withRows.length);
    t.is(new Set(panels.map(({ title }) => title)).size, panels.length);
    for (const { title, description, datasource } of panels) {
      t.truthy(description, title);
      t.is(datasource.uid, '${datasource}', title);
    }
  });

  test(`each selector of ${uid} keeps to the chosen clusters`, (t) => {
    const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr)).join('\n');
    const selectors = [...queries.matchAll(/\b(?:kube_bench|process|scrape)_\w+(?:\{[^}]*\})?/g)].map(
      ([text]) => text,
    );
    t.true(selectors.length > 10);
    t.deepEqual(
      selectors.filter((selector) => !selector.includes('cluster=~"$cluster"')),
      [],
    );
  });
}

test('a figure with no data says so in a neutral colour, and never shows an earlier value', (t) => {
  for (const { type, title, targets, fieldConfig } of dashboards.flatMap(({ panels }) => panels)) {
    if (type !== 'stat') continue;
    t.deepEqual(fieldConfig.defaults.thresholds.steps[0], { value: null, color: 'text' }, title);
    t.is(fieldConfig.defaults.noValue, 'No data', title);
    t.false(
      targets.some(({ range }) => range),
      title,
    );
  }
});

test('each rate spans four samples of a scrape every two minutes', (t) => {
  const queries = dashboards.flatMap(({ panels }) =>
    panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr)),
  );
  const windows = [...queries.join('\n').matchAll(/\b(?:rate|increase)\([^[]*\[([^\]]*)\]/g)].map(
    ([, window]) => window,
  );
  t.true(windows.length > 3);
  t.deepEqual(
    windows.filter((window) => !/^(\d\dm|\dh)$/.test(window)),
    [],
  );
});

test('each link leads to a dashboard that has the variables which the link sets', (t) => {
  const links = [...JSON.stringify(dashboards).matchAll(/"url":"\/d\/([\w-]+)\?([^"]+)"/g)];
  t.true(links.length > 0);
  for (const [, uid, parameters] of links) {
    const variables = dashboards
      .find((dashboard) => dashboard.uid === uid)
      ?.templating.list.map(({ name }) => name);
    for (const [, name] of parameters!.matchAll(/var-(\w+)=/g))
      t.true(variables?.includes(name!), `${uid}: ${name}`);
  }
});
