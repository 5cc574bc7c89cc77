// Importing client-node loads its whole generated API, which we never call. This step rebuilds
// dist/core/kube/client-node.js from the files of KubeConfig alone. Their dependencies are not copied: each is
// loaded from the installed client-node, when first used.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const library = '@kubernetes/client-node';
const { version, license } = JSON.parse(readFileSync(`node_modules/${library}/package.json`, 'utf8'));

/** What KubeConfig imports, by module. An import that is missing here fails the build. */
const deferred = {
  './gen/index.js': ['createConfiguration', 'ServerConfiguration'],
  hpagent: ['HttpProxyAgent', 'HttpsProxyAgent'],
  'js-yaml': ['default'],
  'jsonpath-plus': ['JSONPath'],
  'node-fetch': ['Headers'],
  'openid-client': ['discovery', 'refreshTokenGrant'],
  rfc4648: ['base64url'],
  'socks-proxy-agent': ['SocksProxyAgent'],
};

const loader = `
  import { createRequire } from 'node:module';
  const load = (module) => createRequire(createRequire(import.meta.url).resolve('${library}'))(module);
  export function defer(module, name) {
    const real = () => (name === 'default' ? load(module) : load(module)[name]);
    return new Proxy(function () {}, {
      get: (_, key) => real()[key],
      apply: (_, self, values) => Reflect.apply(real(), self, values),
      construct: (_, values) => Reflect.construct(real(), values),
    });
  }`;

const standIn = (module) =>
  deferred[module].reduce(
    (code, name) => `${code} const _${name} = defer('${module}', '${name}'); export { _${name} as ${name} };`,
    `import { defer } from 'loader';`,
  );

const deferImports = {
  name: 'defer-imports',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path }) => {
      if (path === 'loader' || path in deferred) return { path, namespace: 'deferred' };
      if (/^(\.|node:)/.test(path) || path.startsWith(library)) return undefined;
      return { errors: [{ text: `${library} now imports "${path}": add it to tools/build/client-node.js` }] };
    });
    bundler.onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: path === 'loader' ? loader : standIn(path),
    }));
  },
};

await build({
  entryPoints: ['./src/core/kube/client-node.ts'],
  outfile: 'dist/core/kube/client-node.js',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  plugins: [deferImports],
  logOverride: { 'import-is-undefined': 'error' },
  banner: {
    js: `/*! Part of ${library} ${version}, by the Kubernetes Authors, under ${license} (see LICENSE). Changed: its imports are deferred. */`,
  },
});
