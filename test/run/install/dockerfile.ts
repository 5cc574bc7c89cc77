import { chmodSync, cpSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { tempFolder } from '../../support/temp.js';

export interface Image {
  /** Stands for the image's `/`. */
  root: string;
  workdir: string;
  env: Record<string, string>;
  user?: string;
  entrypoint: string[];
  cmd: string[];
}

/** Follows the Dockerfile with a folder for each stage, and this machine's Node in place of the base image. */
export async function buildImage(npmEnv: Record<string, string>): Promise<Image> {
  const included = readFileSync('.dockerignore', 'utf8').match(/(?<=^!).+/gm) ?? [];
  const stages = new Map<string, string>();
  let image: Image;

  for (const line of readFileSync('Dockerfile', 'utf8').match(/^[A-Z]+ .*/gm) ?? []) {
    const [instruction, ...words] = line.split(' ');
    const rest = words.join(' ');
    if (instruction === 'FROM') {
      image = { root: tempFolder(), workdir: '', env: {}, entrypoint: [], cmd: [] };
      chmodSync(image.root, 0o755);
      stages.set(`--from=${words.at(-1)}`, image.root);
    } else if (instruction === 'WORKDIR') {
      image.workdir = join(image.root, rest);
      mkdirSync(image.workdir, { recursive: true });
    } else if (instruction === 'COPY') {
      const stage = stages.get(words[0]);
      const target = words.at(-1);
      for (const source of words.slice(stage ? 1 : 0, -1)) {
        if (!stage && !included.includes(source)) throw new Error(`.dockerignore leaves out ${source}`);
        const to = join(image.workdir, target, target.endsWith('/') ? basename(source) : '');
        cpSync(join(stage ?? '.', source), to, { recursive: true, verbatimSymlinks: true });
      }
    } else if (instruction === 'RUN') await execa(rest, { shell: true, cwd: image.workdir, env: npmEnv });
    else if (instruction === 'ENV') {
      const expanded = words.map((word) =>
        word.replace('=/', `=${image.root}/`).replace('$PATH', process.env.PATH),
      );
      Object.assign(image.env, Object.fromEntries(expanded.map((word) => word.split('='))));
    } else if (instruction === 'USER') image.user = rest;
    else if (instruction === 'ENTRYPOINT') image.entrypoint = JSON.parse(rest);
    else if (instruction === 'CMD') image.cmd = JSON.parse(rest);
    else if (instruction !== 'EXPOSE') throw new Error(`Cannot follow: ${line}`);
  }
  return image;
}
