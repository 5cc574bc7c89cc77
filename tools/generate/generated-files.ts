import { readdir } from 'node:fs/promises';
import { format, getFileInfo, resolveConfig } from 'prettier';

/** The default export of every other file in this folder: contents by path from the repository's root. */
export type Generator = () => Record<string, string> | Promise<Record<string, string>>;

export async function generatedFiles(): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const name of await readdir(new URL('.', import.meta.url))) {
    if (!name.endsWith('.ts') || name === 'main.ts' || name === 'generated-files.ts') continue;
    const { default: generate } = (await import(`./${name.replace(/ts$/, 'js')}`)) as { default: Generator };
    for (const [path, content] of Object.entries(await generate()))
      files[path] = await formatted(path, content);
  }
  return files;
}

async function formatted(path: string, content: string): Promise<string> {
  const { ignored, inferredParser } = await getFileInfo(path, { ignorePath: '.prettierignore' });
  return ignored || !inferredParser
    ? content
    : format(content, { ...(await resolveConfig(path)), filepath: path });
}
