import fc from 'fast-check';

const some = <T>(model: { [Key in keyof T]: fc.Arbitrary<T[Key]> }) => fc.record(model, { requiredKeys: [] });
const mostly = <T>(usual: T, ...others: T[]) =>
  fc.oneof(
    { weight: 3, arbitrary: fc.constant(usual) },
    { weight: 1, arbitrary: fc.constantFrom(...others) },
  );

const identity = {
  runAsUser: mostly<number | undefined>(undefined, 0, 1000),
  runAsNonRoot: mostly<boolean | undefined>(true, false, undefined),
  seccompProfile: mostly<{ type: string; localhostProfile?: string } | undefined>(
    { type: 'RuntimeDefault' },
    { type: 'Unconfined' },
    { type: 'Localhost', localhostProfile: 'app.json' },
    undefined,
  ),
};

const linuxContext = fc
  .record({
    ...identity,
    privileged: mostly<boolean | undefined>(undefined, true, false),
    allowPrivilegeEscalation: mostly<boolean | undefined>(false, true, undefined),
    capabilities: fc.record({
      add: mostly<string[]>([], ['NET_RAW'], ['SYS_TIME', 'CHOWN']),
      drop: mostly(['ALL'], [], ['NET_RAW'], ['all']),
    }),
  })
  // The API server refuses a container that is privileged and may not escalate.
  .map((context) => (context.privileged ? { ...context, allowPrivilegeEscalation: undefined } : context));

function containers(prefix: string, firstPort: number, minLength: number, context: fc.Arbitrary<object>) {
  const one = fc.record({
    securityContext: fc.option(context, { nil: undefined }),
    port: mostly('', 'own', 'host'),
  });
  return fc.array(one, { minLength, maxLength: 2 }).map((all) =>
    all.map(({ securityContext, port }, index) => ({
      name: `${prefix}-${index}`,
      image: 'app',
      securityContext,
      ports: port
        ? [{ containerPort: firstPort + index, hostPort: port === 'host' ? firstPort + index : 0 }]
        : [],
    })),
  );
}

const linuxPod = fc.record({
  containers: containers('main', 8000, 1, linuxContext),
  initContainers: containers('init', 9000, 0, linuxContext),
  securityContext: some(identity),
  hostPID: mostly(false, true),
  hostIPC: mostly(false, true),
  hostNetwork: mostly(false, true),
  volumes: fc.subarray([
    { name: 'scratch', emptyDir: {} },
    { name: 'logs', hostPath: { path: '/var/log' } },
  ]),
});

const windowsPod = fc.constantFrom('none', 'pod', 'containers').chain((where) => {
  const options = (place: string) => fc.constant(where === place ? { hostProcess: true } : undefined);
  const context = (place: string) =>
    fc.record({ runAsNonRoot: identity.runAsNonRoot, windowsOptions: options(place) });
  return fc.record({
    os: fc.constant({ name: 'windows' }),
    hostNetwork: fc.constant(where !== 'none'),
    securityContext: context('pod'),
    containers: context('containers').map((securityContext) => [
      { name: 'main', image: 'app', securityContext },
    ]),
  });
});

/** Specs that the API server accepts. */
export const podSpecs = fc.oneof({ weight: 5, arbitrary: linuxPod }, { weight: 1, arbitrary: windowsPod });
