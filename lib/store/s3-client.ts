import { S3Client } from '@aws-sdk/client-s3';

/** Credentials, region and endpoint come from the usual AWS variables and files. */
export function createS3Client(): S3Client {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const ownEndpoint = Boolean(process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL);
  return new S3Client({
    followRegionRedirects: true,
    // Other makers' servers want path-style addresses, and some mishandle checksum trailers.
    ...(ownEndpoint && {
      region: process.env.AWS_REGION ?? 'us-east-1',
      forcePathStyle: true,
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    }),
    // The SDK has no time-outs by default, so a silent server would hold a step for ever.
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 30_000 },
  });
}

export function parseS3Url(url: string): { bucket: string; key: string } {
  const [bucket = '', ...path] = url.slice('s3://'.length).split('/');
  return { bucket, key: path.join('/') };
}
