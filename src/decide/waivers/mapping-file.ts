import type { z } from 'zod';
import { UsageError } from '../../core/model/errors.js';
import { parseEntryFile, readEntryText } from './entry-file.js';
import { requirementSchema } from './waiver-schema.js';

/** One of the user's own requirements, such as a clause of a standard, with the controls that answer it. */
export type MappedRequirement = z.output<typeof requirementSchema>;

export async function readMappingFile(path: string): Promise<MappedRequirement[]> {
  const text = await readEntryText(path, 'mapping');
  const { requirements } = parseEntryFile(text, path, { lists: { requirements: requirementSchema } });
  if (requirements.length > 0) return requirements;
  throw new UsageError(
    `${path} has no requirements. Start the file with "requirements:", and each with "- id:".`,
  );
}
