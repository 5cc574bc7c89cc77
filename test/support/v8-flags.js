/** For the tests' processes, most of which end too soon to gain from optimized code or from a collector's threads. */
export const v8Flags = [
  '--min-semi-space-size=16',
  '--max-semi-space-size=64',
  '--single-threaded-gc',
  // Optimizes only what is very hot. Later versions have a cheaper compiler, and not this flag.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=2000000'] : []),
];
