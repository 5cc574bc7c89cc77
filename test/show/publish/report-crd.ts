const text = { type: 'string' };
const object = (properties, required) => ({ type: 'object', properties, required });
const whole = (...names) => Object.fromEntries(names.map((name) => [name, { type: 'integer' }]));

const result = object(
  {
    ...{ source: text, category: text, policy: text, rule: text, message: text },
    result: { ...text, enum: ['pass', 'fail', 'warn', 'error', 'skip'] },
    severity: { ...text, enum: ['critical', 'high', 'medium', 'low', 'info'] },
    resources: { type: 'array', items: object({ kind: text, namespace: text, name: text }) },
    scored: { type: 'boolean' },
    timestamp: object(whole('seconds', 'nanos'), ['seconds', 'nanos']),
    properties: { type: 'object', additionalProperties: text },
  },
  ['policy'],
);

const openAPIV3Schema = object({
  scope: object({ apiVersion: text, kind: text, name: text, uid: text }),
  summary: object(whole('pass', 'fail', 'warn', 'error', 'skip')),
  results: { type: 'array', items: result },
});

/** The fields of the two report APIs that we write. Server-side apply refuses any other. */
export function reportCrd(group, version, kind) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }];
  return {
    path: `/apis/${group}/${version}/${plural}`,
    definition: {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.${group}` },
      spec: { group, scope: 'Cluster', names: { kind, plural }, versions },
    },
  };
}
