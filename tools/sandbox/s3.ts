import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { freePort } from './free-port.js';
import { startProcess } from './process.js';
import { programPath } from './programs.js';
import { createScratch } from './scratch.js';

export interface S3Server {
  endpoint: string;
  bucket: string;
  /** The options for an archive under this prefix. */
  args: (prefix: string) => string[];
  /** Until `resume`, it answers nothing. */
  freeze: () => void;
  resume: () => void;
  stop: () => Promise<void>;
}

const [accessKeyId, secretAccessKey] = ['sandbox', 'sandbox-secret'];
const bucket = 'audit';

/** With these, the AWS SDK looks for credentials nowhere else. */
export const s3Env = {
  AWS_ACCESS_KEY_ID: accessKeyId,
  AWS_SECRET_ACCESS_KEY: secretAccessKey,
  AWS_EC2_METADATA_DISABLED: 'true',
};

/** An S3 server on loopback, with one bucket. SeaweedFS honours If-None-Match, and rclone ignores it. */
export async function startS3(program: 'weed' | 'rclone'): Promise<S3Server> {
  const { path: folder, remove } = createScratch('s3');
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  await mkdir(join(folder, 'data'));
  const args =
    program === 'weed'
      ? await seaweedArguments(port, folder)
      : ['serve', 's3', 'data', `--addr=127.0.0.1:${port}`, `--auth-key=${accessKeyId},${secretAccessKey}`];
  const server = startProcess(await programPath(program), args, {
    cwd: folder,
    env: { HOME: folder, ...s3Env },
  });

  Object.assign(process.env, s3Env, { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' });
  const client = new S3Client({ endpoint, forcePathStyle: true, region: 'us-east-1', maxAttempts: 1 });
  await server.ready(() => client.send(new CreateBucketCommand({ Bucket: bucket })));
  await server.ready(() =>
    client.send(new PutObjectCommand({ Bucket: bucket, Key: 'ready', Body: 'x'.repeat(5000) })),
  );
  client.destroy();

  return {
    endpoint,
    bucket,
    args: (prefix) => ['--archive', `s3://${bucket}/${prefix}`, '--archive-endpoint', endpoint],
    freeze: () => void process.kill(server.pid, 'SIGSTOP'),
    resume: () => void process.kill(server.pid, 'SIGCONT'),
    stop: () => server.kill().then(remove),
  };
}

async function seaweedArguments(s3Port: number, folder: string): Promise<string[]> {
  const listeners = [
    'master.port',
    'master.port.grpc',
    'volume.port',
    'volume.port.grpc',
    'filer.port',
    'filer.port.grpc',
    's3.port.grpc',
  ];
  const ports = await Promise.all(listeners.map(async (name) => `-${name}=${await freePort()}`));
  return [
    ...['server', '-s3', '-dir=data', '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.telemetry=false'],
    ...[`-s3.port=${s3Port}`, '-s3.port.iceberg=0', ...ports],
    ...[`-filer.localSocket=${folder}/filer.sock`, `-s3.localSocket=${folder}/s3.sock`],
    ...['-master.volumeSizeLimitMB=64', '-volume.max=32', '-volume.minFreeSpace=0'],
  ];
}
