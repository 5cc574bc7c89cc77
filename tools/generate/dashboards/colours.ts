import {
  MappingType,
  SpecialValueMatch,
  ThresholdsMode,
  type ThresholdsConfig,
  type ValueMapping,
} from '@grafana/grafana-foundation-sdk/dashboard';
import type { Status, NodeState } from '../../../src/core/model/status.js';

/** The theme's own text colour: no verdict. */
export const neutral = 'text';

export const statusColours: Record<Status | 'ABSENT', string> = {
  PASS: 'green',
  FAIL: 'red',
  ERROR: 'purple',
  WARN: 'orange',
  INFO: neutral,
  WAIVED: 'blue',
  ABSENT: neutral,
};

export const stateColours: Record<NodeState, string> = {
  fresh: 'green',
  stale: 'orange',
  unscanned: 'red',
  skipped: 'blue',
};

/** Colours, each with the value from which it holds. */
export type Steps = readonly (readonly [from: number, colour: string])[];

/** Grafana paints "no data" in the base colour, so that one is always neutral. */
export function thresholds(steps: Steps): ThresholdsConfig {
  return {
    mode: ThresholdsMode.Absolute,
    steps: [{ value: null, color: neutral }, ...steps.map(([value, color]) => ({ value, color }))],
  };
}

export function colouredWords(colours: Record<string, string>): ValueMapping {
  const entries = Object.entries(colours).map(([word, color], index) => [word, { color, index }] as const);
  return { type: MappingType.ValueToText, options: Object.fromEntries(entries) };
}

export function wordFor(value: number, text: string, color: string): ValueMapping {
  return { type: MappingType.ValueToText, options: { [value]: { text, color } } };
}

/** For the time left until something ends. Grafana 11 would read an open lower end as 0. */
export const ended: ValueMapping = {
  type: MappingType.RangeToText,
  options: { from: Number.MIN_SAFE_INTEGER, to: 0, result: { text: 'ended', color: 'red' } },
};

export function whenUnknown(text: string): ValueMapping {
  return {
    type: MappingType.SpecialValue,
    options: { match: SpecialValueMatch.NullAndNan, result: { text, color: neutral } },
  };
}
