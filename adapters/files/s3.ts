// The few calls of the S3 API that storing files takes. Keys, region and endpoint come from AWS's usual variables.
import { hash } from "node:crypto";
import { AwsV4Signer } from "aws4fetch";
import { XMLParser } from "fast-xml-parser";
import got, { type Method, type Response } from "got";
import { messageOf, SluiceError, UnavailableError, UsageError } from "../../engine/errors.ts";
import { parseS3Address, S3_HINT } from "../../rdf/s3-address.ts";

/** An upload has at most 10,000 parts, so they grow as it goes. */
const PART_BYTES = 8 * 1024 * 1024;
const PARTS_OF_ONE_SIZE = 1000;
const TIMEOUT = { lookup: 30_000, connect: 30_000, secureConnect: 30_000, socket: 120_000 };
/** These services want the bucket in the host's name. Others, such as MinIO, have it in the path. */
const BUCKET_IN_HOST = /\.(amazonaws\.com(\.cn)?|aliyuncs\.com|myqcloud\.com|myhuaweicloud\.com|volces\.com)$/;
const KEYS_HINT = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and that the key may write there";

const xml = new XMLParser({ parseTagValue: false });
type Answer = Partial<Record<string, Partial<Record<string, string>>>>;

interface Call {
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: Buffer;
}

/** One object of a bucket, by its `s3://` address. */
export class S3Object {
  readonly url: URL;
  readonly #signing: { accessKeyId: string; secretAccessKey: string; sessionToken?: string; region: string };

  constructor(
    readonly address: string,
    private readonly signal?: AbortSignal,
    env = process.env,
  ) {
    const refuse = (reason: string): never => {
      throw new UsageError("s3", `cannot use ${address}: ${reason}`);
    };
    const { bucket, key } = parseS3Address(address) ?? refuse(S3_HINT);
    const { AWS_ACCESS_KEY_ID: accessKeyId = "", AWS_SECRET_ACCESS_KEY: secretAccessKey = "" } = env;
    if (!accessKeyId || !secretAccessKey)
      refuse("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and AWS_ENDPOINT_URL for a store other than Amazon's");
    const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
    this.#signing = { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined, region };
    const amazon = `https://s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
    const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || amazon;
    if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
      refuse("AWS_ENDPOINT_URL must be an address such as https://s3.example.com");
    const { protocol, host, hostname, pathname } = new URL(endpoint);
    // A name with a dot would not match the service's certificate.
    const isInHost = BUCKET_IN_HOST.test(hostname) && !bucket.includes(".");
    const root = isInHost ? `${bucket}.${host}` : `${host}${pathname.replace(/\/$/, "")}/${bucket}`;
    this.url = new URL(`${protocol}//${root}/${key.split("/").map(encodeURIComponent).join("/")}`);
  }

  /** Undefined for an object that is not there, of which a key that may not list the bucket is told 403. */
  async size(): Promise<number | undefined> {
    const { statusCode, headers } = await this.#send("HEAD");
    return statusCode === 200 ? Number(headers["content-length"] ?? 0) : undefined;
  }

  async read(): Promise<Buffer> {
    return this.#checked(await this.#send("GET")).body;
  }

  /** Begins an upload and drops it, which tries the key, the bucket and the right to write without storing anything. */
  async checkWritable(): Promise<void> {
    await this.#abort(await this.#begin({}));
  }

  /** The object appears only once it is whole. At most one part is in memory. */
  async write(content: AsyncIterable<string | Uint8Array>, contentType = "application/octet-stream"): Promise<void> {
    const headers = { "content-type": contentType };
    let [chunks, size] = [[] as Uint8Array[], 0];
    let uploadId: string | undefined;
    const parts: string[] = [];
    const sendPart = async (): Promise<void> => {
      uploadId ??= await this.#begin(headers);
      const [partNumber, body] = [String(parts.length + 1), Buffer.concat(chunks)];
      [chunks, size] = [[], 0];
      const etag = await this.#put({ query: { partNumber, uploadId }, body });
      parts.push(`<Part><PartNumber>${partNumber}</PartNumber><ETag>${etag}</ETag></Part>`);
    };
    try {
      for await (const chunk of content) {
        // Some stores want all parts but the last to have one size, so a chunk is cut where a part ends.
        for (let rest = typeof chunk === "string" ? Buffer.from(chunk) : chunk; rest.length > 0;) {
          const room = PART_BYTES * 2 ** Math.floor(parts.length / PARTS_OF_ONE_SIZE) - size;
          chunks.push(rest.subarray(0, room));
          size += Math.min(room, rest.length);
          if (rest.length >= room) await sendPart();
          rest = rest.subarray(room);
        }
      }
      if (uploadId === undefined) return void (await this.#put({ headers, body: Buffer.concat(chunks) }));
      if (size > 0) await sendPart();
      const body = Buffer.from(`<CompleteMultipartUpload>${parts.join("")}</CompleteMultipartUpload>`);
      this.#answerOf(
        await this.#send("POST", { query: { uploadId }, headers: { "content-type": "application/xml" }, body }),
      );
    } catch (error) {
      if (uploadId !== undefined) await this.#abort(uploadId);
      throw error;
    }
  }

  async #begin(headers: Record<string, string>): Promise<string> {
    const response = await this.#send("POST", { query: { uploads: "" }, headers });
    const uploadId = this.#answerOf(response).InitiateMultipartUploadResult?.UploadId;
    return uploadId || this.#isNoStore();
  }

  async #put(call: Call): Promise<string> {
    return this.#checked(await this.#send("PUT", call)).headers.etag ?? this.#isNoStore();
  }

  /** A web server may answer 200 to anything, and store nothing. */
  #isNoStore(): never {
    throw new SluiceError(
      "s3",
      `cannot use ${this.address}: ${this.url.origin} does not answer as S3 does; check AWS_ENDPOINT_URL`,
    );
  }

  /** If it fails, the store keeps the parts until its own rules clear them. */
  async #abort(uploadId: string): Promise<void> {
    await this.#send("DELETE", { query: { uploadId } }).catch(() => undefined);
  }

  async #send(method: Method, { query = {}, headers, body }: Call = {}): Promise<Response<Buffer>> {
    const url = new URL(this.url);
    url.search = Object.entries(query)
      .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
      .join("&");
    const digest = { "x-amz-content-sha256": hash("sha256", body ?? "") };
    const request = { ...this.#signing, service: "s3", method, url: url.href, headers: { ...headers, ...digest } };
    const signed = await new AwsV4Signer(request).sign();
    try {
      return await got(url, {
        method,
        headers: Object.fromEntries(signed.headers),
        body,
        responseType: "buffer",
        decompress: false,
        followRedirect: false,
        throwHttpErrors: false,
        timeout: TIMEOUT,
        retry: { limit: 3, methods: [method] },
        signal: this.signal,
      });
    } catch (error) {
      this.signal?.throwIfAborted();
      // The library's error holds the signed request, so it is not kept as the cause.
      throw new UnavailableError("s3", `cannot reach ${url.origin} for ${this.address}: ${messageOf(error)}`);
    }
  }

  #checked(response: Response<Buffer>): Response<Buffer> {
    if (response.statusCode >= 300) throw this.#refusal(response);
    return response;
  }

  /** S3 may report a failure in the body of a 200. */
  #answerOf(response: Response<Buffer>): Answer {
    const answer = answerIn(this.#checked(response));
    if (answer.Error) throw this.#refusal(response);
    return answer;
  }

  #refusal(response: Response<Buffer>): Error {
    const { statusCode, headers } = response;
    const { Code: code = "", Region: stated } = answerIn(response).Error ?? {};
    const region = stated ?? headers["x-amz-bucket-region"];
    const hint =
      typeof region === "string" && region !== this.#signing.region
        ? `set AWS_REGION=${region}`
        : code === "NoSuchBucket"
          ? "create the bucket first"
          : statusCode === 401 || statusCode === 403
            ? KEYS_HINT
            : "check the address, AWS_ENDPOINT_URL and AWS_REGION";
    const message = `cannot use ${this.address}: ${this.url.origin} answers ${`${statusCode} ${code}`.trim()}`;
    return statusCode >= 500 || statusCode === 429
      ? new UnavailableError("s3", message)
      : new SluiceError("s3", `${message}; ${hint}`);
  }
}

function answerIn({ body }: Response<Buffer>): Answer {
  try {
    return xml.parse(body) as Answer;
  } catch {
    return {};
  }
}
