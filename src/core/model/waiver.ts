import type { Control } from './control.js';
import type { ScanNode } from './node.js';

export interface Waiver {
  readonly id: string;
  readonly reason: string;
  readonly owner: string;
  /** Its last day, as `2027-06-30`. */
  readonly expires: string;
  /** The first moment when it no longer holds: the end of that day, UTC. */
  readonly endsAt: number;
  coversControl(control: Pick<Control, 'benchmark' | 'target' | 'id' | 'title'>): boolean;
  coversNode(node: Pick<ScanNode, 'name' | 'labels'>): boolean;
}
