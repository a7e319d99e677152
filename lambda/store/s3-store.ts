import {
  DeleteObjectCommand,
  GetObjectCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import { nameOf } from '../errors.ts';
import type { Store } from './store.ts';

/** How S3 says that a conditional write lost. */
const LOST_RACE = new Set(['PreconditionFailed', 'ConditionalRequestConflict', 'NoSuchKey']);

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
    link: (key) => consoleUrl(Bucket, objectKey(key), region),
    async get(key) {
      try {
        const { Body, ETag = '' } = await s3.send(new GetObjectCommand({ Bucket, Key: objectKey(key) }));
        return { body: Buffer.from((await Body?.transformToByteArray()) ?? []), version: ETag };
      } catch (error) {
        if (nameOf(error) === 'NoSuchKey') return undefined;
        throw error;
      }
    },
    async put(key, Body, expectedVersion) {
      // Without it, a browser saves the page and does not show it.
      const ContentType = key.endsWith('.html') ? 'text/html; charset=utf-8' : undefined;
      const condition = expectedVersion === undefined ? { IfNoneMatch: '*' } : { IfMatch: expectedVersion };
      try {
        const { ETag = '' } = await s3.send(
          new PutObjectCommand({ Bucket, Key: objectKey(key), Body, ContentType, ...condition }),
        );
        return ETag;
      } catch (error) {
        if (LOST_RACE.has(nameOf(error) ?? '')) return undefined;
        throw error;
      }
    },
    async list(folder) {
      const Prefix = objectKey(folder);
      const keys: (string | undefined)[] = [];
      for await (const { Contents = [], CommonPrefixes = [] } of paginateListObjectsV2(
        { client: s3 },
        { Bucket, Prefix, Delimiter: '/' },
      )) {
        keys.push(...Contents.map(({ Key }) => Key), ...CommonPrefixes.map((common) => common.Prefix));
      }
      return keys.flatMap((key) => key?.slice(Prefix.length) ?? []).sort();
    },
    async remove(key) {
      await s3.send(new DeleteObjectCommand({ Bucket, Key: objectKey(key) }));
    },
  };
}

/** The object's page in the console, which asks for a sign-in. A presigned URL would work for whoever held it. */
function consoleUrl(bucket: string, key: string, region = ''): string {
  const host = region.startsWith('cn-')
    ? 'amazonaws.cn'
    : region.startsWith('us-gov-')
      ? 'amazonaws-us-gov.com'
      : 'aws.amazon.com';
  const query = new URLSearchParams({ ...(region && { region }), prefix: key });
  return `https://console.${host}/s3/object/${bucket}?${query.toString()}`;
}
