import type { Engine } from "../../engine/engine.js";
import type { PortTraits } from "../../engine/port.js";
import type { Seeded } from "../../engine/seeded.js";
import type { Random } from "../../ports/random.js";
import { checkRange, checkSize } from "../../rules/random.js";

/** Chance that the option `seed` decides. Each method has its own stream, so a new `float()` changes no UUID. */
export interface FakeRandom extends Random {}

const HEX = "0123456789abcdef";
const TRAITS: PortTraits = { callLimit: 1_000_000 };

/** Draws from the next power of two until the draw is in range, so that no number is favoured. */
function below(limit: number, stream: Seeded): number {
  let span = 1;
  while (span < limit) span *= 2;
  for (;;) {
    const draw = Math.floor(stream.float() * span);
    if (draw < limit) return draw;
  }
}

export function createFakeRandom(engine: Engine): FakeRandom {
  const streams: Partial<Record<keyof Random, Seeded>> = {};
  const streamOf = (method: keyof Random): Seeded => (streams[method] ??= engine.seeded(`random.${method}`));
  const effects: Random = {
    uuid() {
      const stream = streamOf("uuid");
      const hex = (length: number): string => stream.text(length, HEX);
      return `${hex(8)}-${hex(4)}-4${hex(3)}-${stream.text(1, "89ab")}${hex(3)}-${hex(12)}`;
    },
    float: () => streamOf("float").float(),
    int(min, max) {
      checkRange(min, max);
      return min + below(max - min, streamOf("int"));
    },
    bytes(size) {
      checkSize(size);
      const stream = streamOf("bytes");
      const bytes = Buffer.alloc(size);
      for (let at = 0; at < size; at++) bytes[at] = stream.uint32();
      return bytes;
    },
  };
  return engine.fake("random", effects, () => "prompt", TRAITS, {});
}
