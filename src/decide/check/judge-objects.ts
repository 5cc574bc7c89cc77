import type { KubeObject } from '../../core/kube/api.js';
import { groupBy } from '../../core/model/maps.js';
import type { ObjectId } from '../rules/rule.js';
import { objectRules } from '../rules/rules.js';
import type { BindingObject } from '../verdicts/objects/grants.js';
import { ObjectCache } from '../verdicts/objects/object-cache.js';
import { findClaim, nameOtherOwner, nameOwnerless } from '../verdicts/objects/owners.js';
import { formatDetail } from '../verdicts/objects/violation.js';
import type { PodObject } from '../verdicts/objects/workloads.js';
import type { ManifestDocument, ManifestFault } from './manifest.js';
import { aggregateRoles, listStockRoles } from './roles.js';

type KindedObject = KubeObject & { kind: string };

type Place = Pick<ManifestFault, 'file' | 'line' | keyof ObjectId>;

/** An object as the API server would have it, and where it is written. */
interface Entry {
  readonly object: KindedObject;
  readonly key: string;
  readonly manifest: ManifestDocument;
}

const clusterScoped = /^(?:Cluster|Namespace$|CertificateSigningRequest$)/;
const isRbac = ({ object }: Entry): boolean => object.kind.includes('Role');
const isNamespaceContext = ({ object }: Entry): boolean =>
  ['ServiceAccount', 'NetworkPolicy'].includes(object.kind);

/** The offenders that the daemon would name, were these objects applied to a new cluster. */
export function judgeObjects(
  manifests: readonly ManifestDocument[],
  defaultNamespace: string,
): ManifestFault[] {
  const all = manifests.map((manifest) => admit(manifest, manifest.value, defaultNamespace));
  const given = all.filter(({ manifest }) => !manifest.flaw);
  const keys = new Set(given.map(({ key }) => key));
  // Kubernetes gives each namespace this account.
  const accounts = given
    .filter(({ object }) => object.kind === 'Namespace')
    .map(({ object, manifest }) =>
      admit(manifest, { kind: 'ServiceAccount', metadata: { name: 'default' } }, object.metadata.name),
    )
    .filter(({ key }) => !keys.has(key));

  // Several environments may each define an object. No version may hide another, so each gets a round.
  const versions = [...groupBy([...given, ...accounts], ({ key }) => key).values()];
  const context = versions
    .map(([first]) => first)
    .filter((entry) => isRbac(entry) || isNamespaceContext(entry));
  const faults = new Map<string, ManifestFault>();
  for (let round = 0, left = versions; left.length > 0; left = left.filter(({ length }) => length > round)) {
    const entries = left.map((alike) => alike[round] as Entry);
    for (const fault of judgeRound([...selectContext(context, entries), ...entries]))
      faults.set(JSON.stringify([fault.file, fault.line, fault.rule, toKey(fault), fault.subject]), fault);
    round++;
  }
  return [...faults.values(), ...all.filter(({ manifest }) => manifest.flaw).map(describeFlaw)];
}

/** The gravest of the rules on pods stands for them all, so that one waiver covers what could not be read. */
function describeFlaw({ object, manifest }: Entry): ManifestFault {
  return {
    ...locateIn(manifest, nameOwnerless(object, object.kind)),
    ...{ rule: 'privileged', severity: 'high', subject: '', isUnknown: true },
    detail: `${manifest.flaw} is not as in a pod, so the pods of this ${manifest.customKind} were not judged.`,
  };
}

function locateIn(
  { file, findLine, customKind }: ManifestDocument,
  { namespace, kind, name }: ObjectId,
): Place {
  return { file, line: findLine([]), namespace, kind: customKind ?? kind, name };
}

function admit(manifest: ManifestDocument, value: object, defaultNamespace: string): Entry {
  const { kind, metadata } = value as KindedObject;
  const namespace = clusterScoped.test(kind) ? undefined : metadata.namespace || defaultNamespace;
  const object = { ...value, kind, metadata: { ...metadata, namespace } };
  const id = nameOwnerless(object, kind);
  // The pods of one controller share a `generateName`, and are no versions of each other.
  return { object, manifest, key: toKey({ ...id, name: metadata.name || id.name }) };
}

/** What rules read beside these entries. With all of it in every round, the time would grow with the square. */
function selectContext(context: readonly Entry[], entries: readonly Entry[]): Entry[] {
  const hasRbac = entries.some(isRbac);
  const namespaces = new Set(entries.map(({ object: { metadata } }) => metadata.namespace ?? metadata.name));
  return context.filter((entry) =>
    isRbac(entry) ? hasRbac : namespaces.has(entry.object.metadata.namespace ?? ''),
  );
}

function* judgeRound(all: readonly Entry[]): Iterable<ManifestFault> {
  const entries = new Map(all.map((entry) => [entry.key, entry]));
  const stockRoles = all.some(isRbac) ? listStockRoles() : [];
  const stock = new Map(stockRoles.map((role) => [toKey(nameOwnerless(role, role.kind)), role]));
  const objects = new Map<string, KindedObject>(stock);
  for (const [key, { object }] of entries) objects.set(key, object);
  const cache = new ObjectCache();
  const uids = new Set<string | undefined>();
  for (const object of aggregateRoles([...objects.values()])) {
    // An object that was copied from another may still have its UID, and would take its place.
    const { uid, ...metadata } = object.metadata;
    cache.put(uids.has(uid) ? { ...object, metadata } : object);
    uids.add(uid);
  }
  cache.settle(true);

  // What `kubectl get` prints may be named after its `generateName`, or the node or custom resource that owns it.
  const renamed = new Map<string, Entry>();
  for (const entry of entries.values()) {
    const { object } = entry;
    const claim = findClaim(object, object.kind, (object as Partial<PodObject>).spec?.nodeName);
    const id = nameOwnerless(object, object.kind);
    renamed.set(toKey(id), entry);
    if (claim) renamed.set(toKey(nameOtherOwner(claim, id)), entry);
  }
  const locate = (id: ObjectId): Place =>
    locateIn(((entries.get(toKey(id)) ?? renamed.get(toKey(id)) ?? all[0]) as Entry).manifest, id);

  for (const violation of cache.evaluate().violations) {
    const { rule, severity, subject, expected } = violation;
    if (expected || (stock.has(toKey(violation)) && !entries.has(toKey(violation)))) continue;
    yield { ...locate(violation), rule, severity, subject, detail: formatDetail(violation.listFaults()) };
  }
  for (const { object } of entries.values()) {
    if (!object.kind.endsWith('RoleBinding')) continue;
    const { roleRef, subjects = [] } = object as KindedObject & BindingObject;
    const id = nameOwnerless(object, object.kind);
    const role = toKey({ ...roleRef, namespace: roleRef.kind === 'Role' ? id.namespace : '' });
    if (subjects.length === 0 || objects.has(role)) continue;
    const detail = `${roleRef.kind} "${roleRef.name}" is neither one of Kubernetes' own nor in the input, so what it grants is not known. Add it to the input.`;
    for (const { name, severity } of objectRules.filter(({ forbidsAdmin }) => forbidsAdmin))
      yield { ...locate(id), rule: name, severity, subject: '', detail, isUnknown: true };
  }
}

function toKey({ namespace, kind, name }: ObjectId): string {
  // A namespace counts as being in itself.
  return `${kind === 'Namespace' ? '' : namespace}/${kind}/${name}`;
}
