import { createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { GetObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import type { VideoSource } from '../core/video';
import { createS3Client, parseS3Url } from './s3-client';

export async function listS3Videos(url: string): Promise<VideoSource[]> {
  const client = createS3Client();
  const { bucket, key } = parseS3Url(url);
  const files: VideoSource[] = [];
  try {
    for await (const page of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: key && `${key}/` })) {
      for (const { Key, Size = 0, ETag = '' } of page.Contents ?? []) {
        files.push({ location: `s3://${bucket}/${Key}`, bytes: Size, stamp: ETag });
      }
    }
    return files;
  } finally {
    client.destroy();
  }
}

export async function downloadS3Video(url: string, path: string): Promise<void> {
  const client = createS3Client();
  const { bucket, key } = parseS3Url(url);
  try {
    const { Body } = await client.send(new GetObjectCommand({ Bucket: bucket, Key: key }));
    await pipeline(Body as Readable, createWriteStream(path));
  } finally {
    client.destroy();
  }
}
