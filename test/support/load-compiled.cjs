// ava requires a test file by the name of its source, and awaits the result. This gives it the compiled module.
// @ava/typescript does the same, but loading it costs each test file a quarter of its start-up.
const { join, relative } = process.getBuiltinModule('node:path');
const { pathToFileURL } = process.getBuiltinModule('node:url');

require.extensions['.ts'] = (module, source) => {
  const compiled = join('.compiled', relative('.', source)).replace(/ts$/, 'js');
  // So that `top` shows which file is busy.
  process.title = relative('.', source);
  module.exports = import(pathToFileURL(compiled).href);
};
