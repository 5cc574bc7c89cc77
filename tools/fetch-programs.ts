// Fetches the tests' programs ahead of time. The tests themselves report what cannot be had.
import { allPrograms, missingPrograms } from './sandbox/programs.js';

await missingPrograms(allPrograms);
