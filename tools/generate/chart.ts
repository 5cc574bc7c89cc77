import { stringify } from 'yaml';
import { z } from 'zod';
import { platforms } from '../../src/run/install/platforms.js';
import { chartValues } from './chart/values.js';

export default function generate(): Record<string, string> {
  return {
    'chart/platforms.yaml': `# Made by \`npm run generate\` from src/run/install/platforms.ts.\n${stringify(platforms, { aliasDuplicateObjects: false })}`,
    'chart/values.schema.json': JSON.stringify(z.toJSONSchema(chartValues, { target: 'draft-7' })),
  };
}
