const upTo = (section: string, first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, index) => `${section}.${first + index}`);

const managedRoles = upTo('4.1', 1, 6);
const managedPods = upTo('4.2', 1, 5);

/**
 * The policy controls that kube-bench would audit and that rules decide, in any release of a benchmark.
 * `--skip` takes ids only, and they must be given before it is known which release will run.
 */
export const auditedIds = {
  /** Also k3s and rke2. */
  cis: [...upTo('5.1', 1, 6), ...upTo('5.2', 2, 6), '5.2.9'],
  eks: [...managedRoles, ...managedPods, '4.3.2', '4.4.1', '4.5.2'],
  gke: [...managedRoles, ...upTo('4.1', 8, 10), '4.3.2', '4.4.1', '4.6.4'],
  aks: [...managedRoles, ...managedPods, '4.4.2', '4.5.1', '4.6.3'],
} satisfies Record<string, readonly string[]>;
