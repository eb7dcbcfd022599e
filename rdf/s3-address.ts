export const S3_HINT = 'write s3://bucket/path, with no empty part, "." or ".." in the path';

export const isS3Address = (text: string): boolean => /^s3:/i.test(text);

/** An address that is neither a path nor S3's. One letter before the colon is a drive. */
export const hasOtherScheme = (text: string): boolean => /^[a-z][a-z\d+.-]+:\/\//i.test(text) && !isS3Address(text);

/** The key is as it is written, with no percent-encoding, and may be empty. */
export function parseS3Address(address: string): { bucket: string; key: string } | undefined {
  const [, bucket, key = ""] = /^s3:\/\/([a-z\d][\w.-]{1,254})(?:\/(.*))?$/i.exec(address) ?? [];
  // An HTTP client would resolve the dots, and so leave the bucket.
  const isPlain = key === "" || key.split("/").every((part) => !/^\.{0,2}$/.test(part));
  return bucket !== undefined && isPlain ? { bucket, key } : undefined;
}
