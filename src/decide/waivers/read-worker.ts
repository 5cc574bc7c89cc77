// Runs in a thread of its own: parsing a megabyte of YAML takes seconds, in which a daemon must answer its probes.
import { parentPort, workerData } from 'node:worker_threads';
import { readWaiverFile } from './waiver-file.js';

parentPort?.postMessage(await readWaiverFile(workerData as string));
