// A link holds a whole `Work` after its `#`, which no browser sends to a server.
//
// Version 1 is `v1=` and then JSON, deflated, in base64url. Version 2 adds `files`, and is written only
// where there are some. Every version that was ever written must stay readable.

import type { Work } from "./protocol.ts";
import { asWork } from "./work.ts";

const VERSION = 2;

/** Of the JSON. A short link could otherwise unpack to more than the page can hold. */
const MAX_BYTES = 2 << 20;

const LINK = /^v(\d+)=(.*)$/s;

export class BadLink extends Error {}

export const isLink = (fragment: string): boolean => LINK.test(fragment);

export async function toLink({ name, source, files, inputs, seed }: Work): Promise<string> {
  const hasFiles = Object.keys(files).length > 0;
  const json = new Blob([
    JSON.stringify({ name, source, inputs, seed, ...(hasFiles && { files }) }),
  ]);
  if (json.size > MAX_BYTES)
    throw new BadLink("This script and its inputs are too large for a link.");
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate-raw")),
  ).arrayBuffer();
  const base64 = btoa(
    Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""),
  );
  return `v${hasFiles ? VERSION : 1}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function fromLink(fragment: string): Promise<Work> {
  const [, version, payload = ""] = LINK.exec(fragment) ?? [];
  if (Number(version) > VERSION)
    throw new BadLink("This link was made by a newer playground, so it cannot be opened here.");
  const work = await unpack(payload).then(asWork, (error: unknown) => {
    if (error instanceof BadLink) throw error;
    return undefined;
  });
  if (work === undefined)
    throw new BadLink("This link is damaged. Perhaps only a part of it was copied.");
  return work;
}

export function fromBase64(base64: string): Blob {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes]);
}

async function unpack(payload: string): Promise<unknown> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new RangeError();
      out.enqueue(chunk);
    },
  });
  const packed = fromBase64(payload.replaceAll("-", "+").replaceAll("_", "/")).stream();
  try {
    return await new Response(
      packed.pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(limit),
    ).json();
  } catch (error) {
    throw size > MAX_BYTES
      ? new BadLink("This link holds more than the playground can open.")
      : error;
  }
}
