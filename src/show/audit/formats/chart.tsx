import type { VNode } from 'preact';
import { number } from '../../../core/model/text.js';
import type { Audit, Slice } from '../audit.js';

const [left, width] = [44, 850];
const ticks = 4;

interface Panel {
  readonly title: string;
  readonly top: number;
  readonly height: number;
  /** Stacked from the bottom. Each name is also its class. */
  readonly series: readonly (keyof Omit<Slice, 'from' | 'to'>)[];
}

const panels: Panel[] = [
  { title: 'Nodes', top: 22, height: 110, series: ['fresh', 'uncovered', 'skipped'] },
  { title: 'Open findings', top: 168, height: 70, series: ['episodes'] },
];
const keys = {
  fresh: 'with a fresh result',
  uncovered: 'without one',
  skipped: 'skipped',
  episodes: 'open findings, waived ones too',
  gap: 'gap in the archive',
};

export function Chart({ from, to, timeline, gaps }: Audit): VNode {
  const [start, length] = [Date.parse(from), Date.parse(to) - Date.parse(from)];
  const xOf = (time: string): number => left + ((Date.parse(time) - start) / length) * width;
  const label = (share: number): string => {
    const time = new Date(start + share * length).toISOString();
    return length > 8 * 86_400_000
      ? time.slice(0, 10)
      : time.slice(0, length > 3_600_000 ? 16 : 19).replace('T', ' ');
  };
  return (
    <figure>
      <svg
        viewBox="0 0 900 272"
        role="img"
        aria-label="Nodes with and without a fresh result, and open findings, over the period"
      >
        {panels.map((panel) => (
          <Bars {...panel} timeline={timeline} />
        ))}
        {gaps.map((gap) => (
          <rect
            class="gap"
            x={xOf(gap.from).toFixed(1)}
            y={241}
            width={Math.max(2, xOf(gap.to) - xOf(gap.from)).toFixed(1)}
            height={7}
          />
        ))}
        {Array.from({ length: ticks + 1 }, (_, tick) => (
          <text
            x={left + (tick / ticks) * width}
            y={266}
            text-anchor={tick === 0 ? 'start' : tick === ticks ? 'end' : 'middle'}
          >
            {label(tick / ticks)}
          </text>
        ))}
      </svg>
      <figcaption>
        {Object.entries(keys).map(([name, words]) => (
          <span>
            <svg viewBox="0 0 1 1" aria-hidden="true">
              <rect class={name} width={1} height={1} />
            </svg>
            {words}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

function Bars({ title, top, height, series, timeline }: Panel & Pick<Audit, 'timeline'>): VNode {
  const stacked = (slice: Slice, layers: number): number =>
    series.slice(0, layers).reduce((sum, name) => sum + slice[name], 0);
  const most = Math.ceil(Math.max(1, ...timeline.map((slice) => stacked(slice, series.length))) - 0.01);
  const outline = (layers: number): string => {
    const steps = timeline.map((slice, index) => {
      const y = top + height * (1 - stacked(slice, layers) / most);
      return `V${y.toFixed(1)}H${(left + ((index + 1) / timeline.length) * width).toFixed(1)}`;
    });
    return `M${left} ${top + height}${steps.join('')}V${top + height}Z`;
  };
  return (
    <g>
      <text class="title" x={left} y={top - 8}>
        {title}
      </text>
      {series.map((name, index) => <path class={name} d={outline(index + 1)} />).reverse()}
      <path class="axis" d={`M${left} ${top}v${height}h${width}`} />
      <text x={left - 6} y={top + 9} text-anchor="end">
        {number(most)}
      </text>
      <text x={left - 6} y={top + height} text-anchor="end">
        0
      </text>
    </g>
  );
}
