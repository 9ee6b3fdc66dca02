/** Only the start of a long text is compared. */
const LONGEST = 300;

function pairsOf(text: string): Set<string> {
  return new Set(Array.from(text.slice(1, LONGEST), (_letter, at) => text.slice(at, at + 2)));
}

/** Scores other texts from 0 to 1, by the share of pairs of letters that they have in common with this one. */
export function likenessTo(text: string): (other: string) => number {
  const pairs = pairsOf(text);
  return (other) => {
    const others = [...pairsOf(other)];
    return (2 * others.filter((pair) => pairs.has(pair)).length) / (pairs.size + others.length || 1);
  };
}
