import { memoize } from '../../../core/model/maps.js';
import { doubtProcess, type Doubt, type ProcessFacts, type Witness } from '../../rules/facts.js';
import { createSettingReader } from '../process.js';
import type { Observer, StaticContainer } from '../source.js';

export const needsHostAccess = 'Not measured: this control needs host access, and the scan has none.';

const witness: Witness = { name: 'host', audit: "The command of the node's static pod" };
const unseen: Doubt = { blind: needsHostAccess };

/** Stands in for the host in a scan that has no access to it. kube-bench has then seen nothing, so its evidence is not asked. */
export const observeStaticPods: Observer = (program, { staticContainers, askWeaker }) => {
  if (!staticContainers) return askWeaker();
  const own = staticContainers.filter((one) => one.program === program);
  return own.length > 0 ? own.map(describeContainer) : [doubtProcess(unseen)];
};

const describeContainer = memoize((container: StaticContainer): ProcessFacts => ({
  read: createSettingReader({ ...container, witness, readConfig: () => unseen }),
  listFiles: () => unseen,
}));
