import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { toPrintable } from '../../core/model/text.js';
import type { Overview } from '../api/schemas.js';
import { formatUtc } from '../contract/words.js';
import { Cards } from './cards.js';
import { Header } from './header.js';
import { Notices } from './notices.js';
import { ControlPanel } from './panels/control-panel.js';
import { NodePanel } from './panels/node-panel.js';
import { Link } from './parts/link.js';
import { NavigationContext, useLocation, useNavigation } from './route.js';
import { ScansContext, ScanStatus, useScans } from './scans.js';
import { ChangesTab } from './tabs/changes-tab.js';
import { ControlsTab } from './tabs/controls-tab.js';
import { ReviewsTab, WaiversTab } from './tabs/decision-tabs.js';
import { NodesTab } from './tabs/nodes-tab.js';
import { OffendersTab } from './tabs/offenders-tab.js';
import { OverviewContext, Revision, unreachable, useApi, useOverview } from './use-api.js';

const tabs = [
  { tab: '', label: 'Controls', Content: ControlsTab },
  { tab: 'offenders', label: 'Offenders', Content: OffendersTab },
  { tab: 'nodes', label: 'Nodes', Content: NodesTab },
  { tab: 'changes', label: 'Changes', Content: ChangesTab },
  { tab: 'waivers', label: 'Waivers', Content: WaiversTab },
  { tab: 'reviews', label: 'Reviews', Content: ReviewsTab },
] as const;

function App(): VNode {
  const navigation = useLocation();
  const scans = useScans();
  const [scanning, setScanning] = useState(false);
  const { data: overview, error } = useApi<Overview>('summary', scanning ? 1000 : 5000, scans.asked);
  useEffect(() => {
    setScanning(overview?.scan.state === 'running');
    const parts = [error ? 'Not connected' : overview?.headline, overview?.cluster, 'kube-bench-exporter'];
    document.title = parts.filter(Boolean).join(' · ');
  }, [overview, error]);
  // Each new summary shows that the exporter is back.
  useEffect(() => void (scans.error === unreachable && scans.forget()), [overview]);

  return (
    <NavigationContext.Provider value={navigation}>
      <ScansContext.Provider value={scans}>
        <Header overview={overview} />
        <main class={error && overview ? 'outdated' : undefined}>
          {error && (
            <p class="banner ERROR" role="alert">
              <b>{error}</b>{' '}
              {overview &&
                `What you see is from ${formatUtc(overview.generatedAt)}, and may no longer be true.`}
            </p>
          )}
          {overview && <Content overview={overview} isLost={!!error} />}
          {!overview && !error && <p class="empty">Loading…</p>}
        </main>
      </ScansContext.Provider>
    </NavigationContext.Provider>
  );
}

function Content({ overview, isLost }: { overview: Overview; isLost: boolean }): VNode {
  const { route } = useNavigation();
  const { resultCounts, offenderCounts, coverage, changes, scan, waiverProblem } = overview;
  const isAboutDecisions = route.tab === 'waivers' || route.tab === 'reviews';
  const open = tabs.find(({ tab }) => tab === route.tab) ?? tabs[0];
  const counts = [resultCounts, offenderCounts, coverage.states, changes.counts];
  return (
    <Revision.Provider value={JSON.stringify([counts, scan.state, scan.requestedAt, waiverProblem, isLost])}>
      <OverviewContext.Provider value={overview}>
        {!isLost && <ScanStatus />}
        {!isAboutDecisions && <WaiverProblem />}
        <Cards />
        <Notices />
        <nav class="tabs" aria-label="Views">
          {tabs.map(({ tab, label }) => (
            <Link to={{ tab, offset: '', node: '' }} current={tab === open.tab}>
              {label}
            </Link>
          ))}
        </nav>
        <div class="view">
          {isAboutDecisions && <WaiverProblem />}
          <open.Content />
        </div>
        <footer>
          {[`As of ${formatUtc(overview.generatedAt)}`, ...overview.scannerImages].join(' · ')} ·{' '}
          <a href="api/v1/openapi.json">API</a>
        </footer>
        {route.node && <NodePanel key={route.node} name={route.node} />}
        {!route.node && route.control && <ControlPanel key={route.control} reference={route.control} />}
      </OverviewContext.Provider>
    </Revision.Provider>
  );
}

/** Stands at the top of the page, or right above the entries that it is about. */
function WaiverProblem(): VNode | null {
  const { waiverProblem } = useOverview();
  if (!waiverProblem) return null;
  return (
    <div class="banner WARN" role="alert">
      <b>The waiver file was refused, so its last good version still holds.</b>
      <pre>{toPrintable(waiverProblem)}</pre>
    </div>
  );
}

function focusSearch(event: KeyboardEvent): void {
  const search = document.querySelector<HTMLElement>('[aria-keyshortcuts="/"]');
  if (!search || event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  search.focus();
}

addEventListener('keydown', focusSearch);
render(<App />, document.getElementById('app') as HTMLElement);
