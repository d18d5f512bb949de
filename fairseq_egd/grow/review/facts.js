// The page's facts, and how one reads once it is corrected. A correction is { triple, names }.

const HEAD = 0, RELATION = 1, TAIL = 2;
const WORD_CHARACTER = "[\\p{L}\\p{N}]";

function readFact(line) {
  const row = JSON.parse(line);
  const details = row.details[0];
  const evidence = details.evidence ?? [];
  return {
    row,
    id: row.id,
    triple: row.triples[0],
    names: details.names,
    confidence: details.confidence,
    known: details.known,
    conflicts: details.conflicts ?? [],
    newEntities: details.new_entities ?? [],
    evidence,
    best: { ...evidence[0], text: row.text, head_span: details.head_span, tail_span: details.tail_span },
  };
}

const facts = byId("rows").textContent.split("\n").filter(Boolean).map(readFact);
const factsById = new Map(facts.map(fact => [fact.id, fact]));
const relationSpellings = new Map(JSON.parse(byId("relations").textContent));
byId("rows").remove(); // frees the text, which is as large as the page

const sameParts = (one, other) => one.every((part, at) => part === other[at]);

// The span of a name, in code points: as whole words, and the nearest to `near`.
function findName(name, text, near) {
  const pattern = name.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  if (!pattern) return null;
  // Only scripts without spaces may match inside a run of letters: "Ada" is not in "Canada".
  const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u.test(name);
  const bounded = unspaced ? pattern : `(?<!${WORD_CHARACTER})${pattern}(?!${WORD_CHARACTER})`;
  const spans = [...text.matchAll(new RegExp(bounded, "giu"))].map(found => {
    const start = [...text.slice(0, found.index)].length;
    return [start, start + [...found[0]].length];
  });
  const distance = span => Math.abs(span[0] - (near?.[0] ?? 0));
  return spans.sort((one, other) => distance(one) - distance(other))[0] ?? null;
}

// Where a passage has the head and the tail of the fact, as corrected if it is.
function spansIn(passage, fact, correction) {
  const proposed = { [HEAD]: passage.head_span ?? null, [TAIL]: passage.tail_span ?? null };
  const spanOf = (side, opposite) => {
    if (!correction || correction.triple[side] === fact.triple[side]) return proposed[side];
    if (correction.triple[side] === fact.triple[opposite]) return proposed[opposite];
    return findName(correction.names[side], passage.text, proposed[side]);
  };
  return { head_span: spanOf(HEAD, TAIL), tail_span: spanOf(TAIL, HEAD) };
}
