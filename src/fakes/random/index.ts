import type { Engine, PortTraits, Seeded } from "../../engine/index.js";
import type { Random } from "../../ports/random.js";
import { checkRange, checkSize } from "../../port-logic/random.js";

/** Chance that the option `seed` decides. Each method has its own stream, so a new `float()` changes no UUID. */
export interface FakeRandom extends Random {}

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

function fill(bytes: Buffer<ArrayBuffer>, stream: Seeded): Buffer<ArrayBuffer> {
  for (let at = 0; at < bytes.length; at++) bytes[at] = stream.uint32();
  return bytes;
}

/** Draws that are not journaled. The seed and `name` decide them. */
export function createSeededRandom(engine: Engine, name: string): Random {
  const streams: Partial<Record<keyof Random, Seeded>> = {};
  const streamOf = (method: keyof Random): Seeded => (streams[method] ??= engine.seeded(`${name}.${method}`));
  return {
    uuid() {
      const bytes = fill(Buffer.allocUnsafe(16), streamOf("uuid"));
      // The version and the variant.
      bytes[6] = (bytes[6]! & 0x0f) | 0x40;
      bytes[8] = (bytes[8]! & 0x3f) | 0x80;
      const hex = (start: number, end: number): string => bytes.toString("hex", start, end);
      // `join` makes one flat string, which the journal keeps in less memory than a template's pieces.
      return [hex(0, 4), hex(4, 6), hex(6, 8), hex(8, 10), hex(10, 16)].join("-") as ReturnType<
        Random["uuid"]
      >;
    },
    float: () => streamOf("float").float(),
    int(min, max) {
      checkRange(min, max);
      return min + below(max - min, streamOf("int"));
    },
    bytes(size) {
      checkSize(size);
      return fill(Buffer.alloc(size), streamOf("bytes"));
    },
  };
}

export function createFakeRandom(engine: Engine): FakeRandom {
  return engine.fake("random", createSeededRandom(engine, "random"), () => "prompt", TRAITS, {});
}
