import { GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import { nameOf } from '../errors.ts';
import type { Store } from './store.ts';

export function s3Store(location: string, region: string | undefined): Store {
  const [Bucket = '', ...folders] = location.slice('s3://'.length).split('/').filter(Boolean);
  const objectKey = (key: string): string => [...folders, key].join('/');
  const s3 = new S3Client({
    ...AWS_CLIENT_OPTIONS,
    region,
    followRegionRedirects: true,
    // A custom endpoint has no DNS name for each bucket.
    forcePathStyle: (process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL) !== undefined,
  });
  return {
    locate: (key) => `s3://${Bucket}/${objectKey(key)}`,
    async get(key) {
      try {
        const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key: objectKey(key) }));
        return Buffer.from((await Body?.transformToByteArray()) ?? []);
      } catch (error) {
        if (nameOf(error) === 'NoSuchKey') return undefined;
        throw error;
      }
    },
    async put(key, Body) {
      await s3.send(new PutObjectCommand({ Bucket, Key: objectKey(key), Body }));
    },
  };
}
