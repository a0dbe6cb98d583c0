// A session's state as a snapshot holds it: the start of the policy file's digest, the arrays, and a checksum.

import { concatBytes } from "@noble/hashes/utils";

import { badInput, PlaycallError } from "../errors.js";
import { bytesOf, type Encoded } from "../tensors.js";
import { failingRows } from "./checks.js";
import type { Model } from "./model.js";

const DIGEST_BYTES = 16;
const CHECKSUM_BYTES = 4;
const CRC_POLYNOMIAL = 0xedb88320;
const CRC_OF_BYTE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ CRC_POLYNOMIAL : crc >>> 1;
  return crc;
});

export function packState({ digest }: Model, state: Encoded): Uint8Array {
  const body = concatBytes(digest.subarray(0, DIGEST_BYTES), ...state);
  return concatBytes(body, checksum(body));
}

/** `row` is the snapshot's place in its call, for errors. */
export function unpackState({ digest, policy, label }: Model, packed: Uint8Array, row: number): Encoded {
  const damaged = (fault: string) => badInput(`the snapshot is damaged: ${fault}`, [row]);
  const body = packed.subarray(0, -CHECKSUM_BYTES);
  if (body.length < DIGEST_BYTES || !startsWith(packed.subarray(body.length), checksum(body))) {
    throw damaged("its checksum is wrong");
  }
  if (!startsWith(digest, body.subarray(0, DIGEST_BYTES))) {
    throw new PlaycallError("VERSION_GONE", `the snapshot was made by another file than that of ${label}`, [row]);
  }
  if (body.length !== DIGEST_BYTES + bytesOf(policy.state))
    throw damaged(`it is not the size of the state of ${label}`);
  let end = DIGEST_BYTES;
  return policy.state.map((space) => {
    const bytes = new Uint8Array(body.subarray(end, (end += bytesOf([space]))));
    if (failingRows(space, bytes, Number.isFinite).length)
      throw damaged(`its state "${space.name}" has NaN or infinity`);
    return bytes;
  });
}

/** CRC-32, as zlib computes it. */
function checksum(bytes: Uint8Array): Uint8Array {
  let crc = ~0;
  for (let at = 0; at < bytes.length; at++) crc = CRC_OF_BYTE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return new Uint8Array(Uint32Array.of(~crc).buffer);
}

function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  return start.every((byte, at) => byte === bytes[at]);
}
