// The least that a look at pods takes: list them and parse them. CREDENTIALS holds `{ server, ca, token }`.
import { Agent, get } from 'node:https';
import { json } from 'node:stream/consumers';

const { server, ca, token } = JSON.parse(process.env.CREDENTIALS);
const options = { agent: new Agent({ ca, keepAlive: true }), headers: { authorization: `Bearer ${token}` } };

let pods = 0;
let next = '';
do {
  const url = `${server}/api/v1/pods?limit=500&continue=${next}`;
  const page = await json(
    await new Promise((resolve, reject) => get(url, options, resolve).on('error', reject)),
  );
  pods += page.items.length;
  next = page.metadata.continue;
} while (next);
console.log(pods);
