import { posix } from 'node:path';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
} from '@aws-sdk/client-s3';
import { createS3Client, parseS3Url } from './s3-client';
import type { Store } from './store';

export function s3Store(location: string): Store {
  const client = createS3Client();
  const { bucket: Bucket, key: root } = parseS3Url(location);
  const keyOf = (key: string): string => posix.join(root, key);

  return {
    location,

    async get(key) {
      try {
        const { Body } = await client.send(new GetObjectCommand({ Bucket, Key: keyOf(key) }));
        return Body && Buffer.from(await Body.transformToByteArray());
      } catch (error) {
        if ((error as Error).name === 'NoSuchKey') return undefined;
        throw error;
      }
    },

    async put(key, bytes) {
      await client.send(new PutObjectCommand({ Bucket, Key: keyOf(key), Body: bytes }));
    },

    create: (key, bytes) =>
      client.send(new PutObjectCommand({ Bucket, Key: keyOf(key), Body: bytes, IfNoneMatch: '*' })).then(
        () => true,
        // AWS gives the second of these to the loser of a race.
        (error: Error) =>
          /^(PreconditionFailed|ConditionalRequestConflict)$/.test(error.name) ? false : Promise.reject(error),
      ),

    modifiedAt: async (key) =>
      Number((await client.send(new HeadObjectCommand({ Bucket, Key: keyOf(key) }))).LastModified),

    async list(prefix) {
      const names: string[] = [];
      for await (const page of paginateListObjectsV2(
        { client },
        { Bucket, Prefix: `${keyOf(prefix)}/`, Delimiter: '/' },
      )) {
        for (const { Key = '' } of page.Contents ?? []) if (!Key.endsWith('/')) names.push(posix.basename(Key));
        for (const { Prefix = '' } of page.CommonPrefixes ?? []) names.push(posix.basename(Prefix));
      }
      return names;
    },

    async delete(key) {
      await client.send(new DeleteObjectCommand({ Bucket, Key: keyOf(key) }));
    },

    close: () => client.destroy(),
  };
}
