// Reads the spec that a policy file holds. onnxruntime-web does not give a model's metadata.

import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

import { badInput } from "../errors.js";
import type { PolicySpec, Space } from "../generated/playcall/v1/policy_spec.js";
import { dtypeFromWire } from "../policy.js";
import { ARRAYS } from "../tensors.js";

const METADATA_KEY = "playcall.spec";
// The field numbers of onnx.proto: ModelProto's `metadata_props`, and the `key` and `value` of each.
const [METADATA, KEY, VALUE] = [14, 1, 2];

export function readSpec(file: Uint8Array): PolicySpec {
  const text = metadataOf(file).get(METADATA_KEY);
  if (text === undefined) throw badInput(`it has no "${METADATA_KEY}" metadata, so it is not a policy file`);
  let spec;
  try {
    spec = specFromJson(JSON.parse(text) as object);
  } catch (error) {
    throw badInput(`its spec cannot be read: ${(error as Error).message}`);
  }
  if (spec.formatVersion !== 1 && spec.formatVersion !== 2) {
    throw badInput(`it has format version ${spec.formatVersion}, but this Playcall reads 1 and 2`);
  }
  if (!spec.observations.length || !spec.actions.length) throw badInput("its spec needs an observation and an action");
  return spec;
}

function metadataOf(file: Uint8Array): Map<string, string> {
  const text = (entry: Uint8Array, number: number) => new TextDecoder().decode(fieldsOf(entry, number).at(-1));
  try {
    return new Map(fieldsOf(file, METADATA).map((entry) => [text(entry, KEY), text(entry, VALUE)]));
  } catch {
    throw badInput("it is damaged, or is not an ONNX file");
  }
}

/** The bytes of each field of a protobuf message that has this number. */
function fieldsOf(message: Uint8Array, wanted: number): Uint8Array[] {
  const fields = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [number, type] = reader.tag();
    if (number === wanted && type === WireType.LengthDelimited) fields.push(reader.bytes());
    else reader.skip(type);
  }
  return fields;
}

function specFromJson(json: object): PolicySpec {
  const spec = camelCased<PolicySpec>(json);
  const spaces = (listed: Space[] = []) => listed.map(spaceFromJson);
  return {
    formatVersion: Number(spec.formatVersion ?? 0),
    observations: spaces(spec.observations),
    criticOnly: spaces(spec.criticOnly),
    actions: spaces(spec.actions),
    state: spaces(spec.state),
    outputs: spaces(spec.outputs),
    noiseSize: Number(spec.noiseSize ?? 0),
    usesReward: spec.usesReward ?? false,
    game: spec.game,
    about: spec.about ?? {},
    distributions: [],
  };
}

function spaceFromJson(json: object): Space {
  const {
    name = "",
    dtype,
    shape,
    low,
    high,
    discrete = false,
    count = "",
    criticOnly = false,
  } = camelCased<Space>(json);
  if (!dtype || !Object.hasOwn(ARRAYS, dtypeFromWire(dtype))) throw new Error(`space "${name}" has no known dtype`);
  // An infinite bound is written as text.
  const numbers = (listed: unknown[] = []) => listed.map(Number);
  return { name, dtype, shape: numbers(shape), low: numbers(low), high: numbers(high), discrete, count, criticOnly };
}

/** Protobuf's JSON names a field in either snake_case or camelCase, and leaves it out if it has its default value. */
function camelCased<Message>(json: object): Partial<Message> {
  const rename = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(json).map(([name, value]) => [rename(name), value])) as Partial<Message>;
}
