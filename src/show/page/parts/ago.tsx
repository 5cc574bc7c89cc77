import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { utc } from '../../contract/words.js';

/** The exporter's time, not the browser's: it is the one that decides what is stale. */
export const Now = createContext(0);

export function Ago({ time }: { time: string }): VNode {
  const minutes = Math.floor((useContext(Now) - Date.parse(time)) / 60_000);
  return (
    <time dateTime={time} title={utc(time)}>
      {minutes < 1 ? 'just now' : `${lengthOf(minutes)} ago`}
    </time>
  );
}

function lengthOf(minutes: number): string {
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 24 / 60)} days`;
}
