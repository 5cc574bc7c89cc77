import { buildProbeScript } from '../install/node-command.js';
import { writeOutput } from './output.js';

export function run(): Promise<void> {
  return writeOutput([`#!/bin/sh\n${buildProbeScript({ kubeletConfig: false, hostFacts: true })}`]);
}
