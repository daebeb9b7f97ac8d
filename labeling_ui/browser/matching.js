// Which categories some typed text means. Letter case, accents and punctuation matter only between exact names.

const plain = (text) => text.normalize("NFKC").toLowerCase().trim().replace(/\s*\\\s*/g, "\\");
const wordsOf = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

// Worked out once for each name, so that a key press only compares strings.
export function searchable(name) {
  const whole = plain(name);
  const levels = whole.split("\\").map(wordsOf);
  const joinedLevels = levels.map((words) => words.join(""));
  const starts = ` ${levels.flat().join(" ")} ${joinedLevels.join(" ")}`;
  return { name, whole, levels: name.split("\\"), leaf: whole.split("\\").at(-1), joinedLevels, joined: joinedLevels.join(""), starts };
}

// From the closest kind of match to the loosest.
function testsFor(typed) {
  const text = plain(typed.replace(/^\//, ""));
  const words = wordsOf(text);
  const [joined, starts] = [words.join(""), words.map((word) => ` ${word}`)];
  const isWorded = words.length > 0;
  return {
    isName: (entry) => entry.whole === text,
    isLeaf: (entry) => entry.leaf === text,
    spellsName: (entry) => isWorded && (entry.joined === joined || entry.joinedLevels.at(-1) === joined),
    spellsParent: (entry) => isWorded && entry.joinedLevels.includes(joined),
    startsWords: (entry) => isWorded && starts.every((start) => entry.starts.includes(start)),
    isInside: (entry) => (isWorded ? words.every((word) => entry.joined.includes(word)) : entry.whole.includes(text)),
  };
}

// The names that match, in the order of `entries` within each kind of match.
export function matching(entries, typed) {
  const tests = testsFor(typed);
  const kinds = Object.values(tests);
  const found = kinds.map(() => []);
  for (const entry of entries.filter(tests.isInside)) found[kinds.findIndex((test) => test(entry))].push(entry.name);
  return found.flat();
}

// Text that ends in a backslash lists the level under it. A level that is no category keeps its backslash.
export function levelUnder(entries, typed) {
  if (!typed.endsWith("\\")) return [];
  const prefix = plain(typed).replace(/^\\/, "");
  const [depth, lines] = [prefix.split("\\").length, new Map()];
  for (const { name, levels } of entries.filter(({ whole }) => whole.startsWith(prefix))) {
    if (levels.length === depth) lines.set(levels[depth - 1], name);
    else if (!lines.has(levels[depth - 1])) lines.set(levels[depth - 1], `${levels.slice(0, depth).join("\\")}\\`);
  }
  return [...lines.values()];
}

export const startsAName = (entries, typed) => entries.some(testsFor(typed).startsWords);
export const spellsAName = (entries, typed) => entries.some(testsFor(typed).spellsName);
