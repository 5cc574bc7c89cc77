import type { V1PodSpec } from '@kubernetes/client-node';
import type { Informer, KubeApi, KubeContext, KubeError } from '../../core/kube/api.js';
import { cronJobs, nodes } from '../../core/kube/collections.js';
import { Listeners } from '../../core/model/listeners.js';
import { setOrDelete } from '../../core/model/maps.js';
import { clusterTemplateName } from '../../core/model/names.js';
import { clusterNodeName, createBareNode, type Inventory, type ScanNode } from '../../core/model/node.js';
import { parseSelector } from '../../core/model/selector.js';
import { describeNode, type ClusterNode, type NodeObject } from './describe-node.js';
import { findSkipReason } from './skip-reason.js';
import { readTemplate, type Template } from './template.js';
import type { CronJob } from './workloads.js';

/** The cluster's nodes and the templates that decide which of them can be scanned, all watched. */
export class ClusterInventory implements Inventory {
  readonly nodes = new Map<string, ScanNode>();
  known = false;
  readonly #api: KubeApi;
  readonly #selected: ReturnType<typeof parseSelector>;
  readonly #nodeInformer: Informer<ClusterNode>;
  readonly #templates: Informer<Template>[];
  readonly #listeners = new Listeners<[name?: string]>();
  readonly onChange = this.#listeners.add;
  /** Outlasts the template, so that deleting it and making it anew moves no node in or out. */
  #lastPod: V1PodSpec | undefined;
  #templatesTried = false;
  /** Resolves once everything has been listed, or has failed to be. */
  readonly firstAttempt: Promise<unknown>;

  constructor({ api, namespace, options, log, signal }: KubeContext) {
    const { strategy, cronjob, nodeSelector = '', nodeGroupLabel } = options;
    this.#api = api;
    this.#selected = parseSelector(nodeSelector);
    const onError = (error: KubeError): void => log.warn(error.message);
    this.#nodeInformer = api.inform<NodeObject, ClusterNode>(nodes, {
      signal,
      keep: (node) => describeNode(node, nodeGroupLabel),
      onChange: (name, after, before) => {
        // Most updates are heartbeats.
        if (this.known && JSON.stringify(after) !== JSON.stringify(before)) this.#update(name, after);
      },
      onSync: () => this.known || this.#updateAll(),
      onError,
    });
    this.#templates = (strategy === 'daemonset' ? [] : [cronjob, clusterTemplateName(cronjob)]).map((name) =>
      api.inform<CronJob, Template>(cronJobs(namespace), {
        signal,
        fieldSelector: `metadata.name=${name}`,
        keep: readTemplate,
        onChange: () => this.#updateAll(),
        onSync: () => this.#updateAll(),
        onError,
      }),
    );
    const templatesTried = Promise.all(this.#templates.map((informer) => informer.firstAttempt)).then(() => {
      this.#templatesTried = true;
      this.#updateAll();
    });
    this.firstAttempt = Promise.all([this.#nodeInformer.firstAttempt, templatesTried]);
  }

  /** Why the nodes are not known. */
  get error(): KubeError | undefined {
    return this.known ? undefined : this.#nodeInformer.error;
  }

  /** False while nodes may come and go unseen. */
  get isCurrent(): boolean {
    return this.#nodeInformer.error === undefined;
  }

  /** Why it is not known which templates there are. */
  get templateError(): KubeError | undefined {
    return this.#templates.find((informer) => !informer.synced)?.error;
  }

  /** Stands for the cluster's version, at the cost of no request. */
  get someKubeletVersion(): string | undefined {
    return this.#nodeInformer.items.values().next().value?.kubeletVersion;
  }

  get nodeTemplate(): Template | undefined {
    return this.#templates[0]?.items.values().next().value;
  }

  get clusterTemplate(): Template | undefined {
    return this.#templates[1]?.items.values().next().value;
  }

  /** False while a template is missing or unreadable, when `_cluster` may only seem to be gone. */
  get rulesOutClusterScan(): boolean {
    return (
      this.#templates.length === 0 || (!this.clusterTemplate && !!this.nodeTemplate && !this.templateError)
    );
  }

  /** The template that a scan of this node is made from. */
  findTemplate({ name }: Pick<ScanNode, 'name'>): Template | undefined {
    const { nodeTemplate, clusterTemplate } = this;
    if (name === clusterNodeName) return clusterTemplate;
    return nodeTemplate && clusterTemplate ? { ...nodeTemplate, nodeTargetsOnly: true } : nodeTemplate;
  }

  /** Asks the API server, because a watch may lag, and what follows is a deletion. */
  async isGone({ name, uid }: Pick<ScanNode, 'name' | 'uid'>): Promise<boolean> {
    return (await this.#api.get<NodeObject>(nodes, name))?.metadata.uid !== uid;
  }

  #update(name: string, node: ClusterNode | undefined): void {
    setOrDelete(this.nodes, name, node && this.#withSkipReason(node));
    this.#listeners.notify(name);
  }

  #updateAll(): void {
    if (!this.#templatesTried || !this.#nodeInformer.synced) return;
    this.#lastPod = this.nodeTemplate?.spec.template.spec ?? this.#lastPod;
    for (const [name, node] of this.#nodeInformer.items) this.nodes.set(name, this.#withSkipReason(node));
    if (this.rulesOutClusterScan) this.nodes.delete(clusterNodeName);
    else if (this.clusterTemplate) this.nodes.set(clusterNodeName, createBareNode(clusterNodeName));
    this.known = true;
    this.#listeners.notify();
  }

  #withSkipReason(node: ClusterNode): ScanNode {
    const skip = findSkipReason(node, this.#selected, this.#lastPod);
    return skip ? { ...node, skip } : node;
  }
}
