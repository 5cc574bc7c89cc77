import { baselineBenchmark, type Control } from '../../core/model/control.js';
import { memoize } from '../../core/model/maps.js';
import type { Result } from '../../core/model/result.js';
import { getScannerStatus } from './sight.js';

/** Gives a rule the last word. It may be applied to its own result, since what kube-bench said is kept. */
export function overturn(
  result: Result,
  decidedBy: NonNullable<Result['decidedBy']>,
  passes: boolean,
): Result {
  const { scannerStatus, control, ...rest } = result;
  const said = scannerStatus ?? getScannerStatus(result);
  const status = passes ? 'PASS' : control.scored ? 'FAIL' : 'WARN';
  const overturned = said !== status && control.benchmark !== baselineBenchmark && { scannerStatus: said };
  return { control: markMeasured(control), ...rest, status, auditError: false, decidedBy, ...overturned };
}

const markMeasured = memoize((control: Control): Control =>
  control.manual ? { ...control, manual: false } : control,
);
