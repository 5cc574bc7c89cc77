// Loaded with --import into a process under test. Its Date is ahead by the milliseconds in the file $CLOCK_SHIFT_FILE.
import { readFileSync } from 'node:fs';

const read = () => Number(readFileSync(process.env.CLOCK_SHIFT_FILE, 'utf8'));
const RealDate = Date;
const realNow = Date.now;
let shift = read();
setInterval(() => (shift = read()), 100).unref();

RealDate.now = () => realNow() + shift;
globalThis.Date = new Proxy(RealDate, {
  construct: (_, values, target) =>
    Reflect.construct(RealDate, values.length > 0 ? values : [RealDate.now()], target),
});
