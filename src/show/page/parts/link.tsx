import type { ComponentChildren, VNode } from 'preact';
import type { SomeNodes } from '../../contract/schemas.js';
import { hrefOf, useNavigation, type Route } from '../route.js';
import { number } from '../../../core/model/text.js';

interface LinkProps {
  to: Route;
  /** Opens a panel over what is shown now, and keeps its filters. */
  over?: boolean;
  current?: boolean;
  class?: string;
  title?: string;
  children: ComponentChildren;
}

export function Link({ to, over, current, ...rest }: LinkProps): VNode {
  const { route, go } = useNavigation();
  const target = over ? { ...route, node: '', control: '', ...to } : to;
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(target);
  };
  return <a href={hrefOf(target)} onClick={follow} aria-current={current ? 'page' : undefined} {...rest} />;
}

export function NodeLink({ name }: { name: string }): VNode {
  return (
    <Link to={{ node: name }} over class="name">
      {name}
    </Link>
  );
}

export function NodeLinks({ nodes, most = 3 }: { nodes: SomeNodes; most?: number }): VNode {
  const shown = nodes.names.slice(0, most);
  return (
    <>
      {shown.map((name, index) => (
        <>
          {index > 0 && ', '}
          <NodeLink name={name} />
        </>
      ))}
      {nodes.count > shown.length && ` and ${number(nodes.count - shown.length)} more`}
    </>
  );
}
