/** What a scan can say of a control: kube-bench's four verdicts, and ERROR for a PASS that cannot be trusted. */
export const scanStatuses = ['PASS', 'FAIL', 'WARN', 'INFO', 'ERROR'] as const;
export type ScanStatus = (typeof scanStatuses)[number];

/** What outputs show. Waivers apply when results are read, so WAIVED is never stored. */
export const statuses = [...scanStatuses, 'WAIVED'] as const;
export type Status = (typeof statuses)[number];

export type StatusCounts = Record<Status, number>;

export function noCounts(): StatusCounts {
  return { PASS: 0, FAIL: 0, WARN: 0, INFO: 0, ERROR: 0, WAIVED: 0 };
}

/** True where something was measured and did not pass. A manual WARN measured nothing. */
export function isFailing(status: string, control: { manual: boolean }): boolean {
  return status === 'FAIL' || status === 'ERROR' || (status === 'WARN' && !control.manual);
}
