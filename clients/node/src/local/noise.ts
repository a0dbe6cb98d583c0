// The random numbers with which a policy samples. They are a server's, whose formula is in docs/protocol.md.

const GOLDEN_GAMMA = 0x9e3779b97f4a7c15n;

/** `size` uniform numbers in (0, 1), which depend only on the session's seed and step number. */
export function noise(seed: bigint, stepNumber: bigint, size: number): Float32Array {
  const numbers = new Float32Array(size);
  let counter = mix(mix(seed + GOLDEN_GAMMA) + stepNumber * GOLDEN_GAMMA);
  for (let index = 0; index < size; index++) {
    counter = BigInt.asUintN(64, counter + GOLDEN_GAMMA);
    numbers[index] = (Number(mix(counter) >> 41n) + 0.5) / 2 ** 23;
  }
  return numbers;
}

function mix(bits: bigint): bigint {
  bits = BigInt.asUintN(64, bits);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return bits ^ (bits >> 31n);
}
