// The one import of client-node. In dist/, tools/build/client-node.js replaces it with a build of this
// class that leaves out the library's generated API, which is nearly all of its weight.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
