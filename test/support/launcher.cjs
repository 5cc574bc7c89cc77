// Runs the product's bundle from its bytecode. With `--compile`, writes that bytecode.
const { readFileSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');

const filename = require.resolve('../../.compiled/product.js');
const source = readFileSync(filename, 'utf8');

if (process.argv[2] === '--compile') {
  // V8 compiles a function when it is first called, unless told otherwise.
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  writeFileSync(`${filename}.cache`, script.createCachedData());
} else {
  const script = new Script(source, { filename, cachedData: readFileSync(`${filename}.cache`) });
  // V8 would go on without a word, and every start would cost half as much again.
  if (script.cachedDataRejected) throw new Error('The bytecode was compiled with other V8 flags than these.');
  script.runInThisContext()(require);
}
