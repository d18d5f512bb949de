// Which facts the list holds, and in what order.

const FILTERS = ["search", "relation", "document", "least", "most", "conflict", "decision"];
const STATE_ORDER = ["undecided", "accepted", "corrected", "false", "unwanted"];

const folded = text => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const filesOf = fact => (fact.files ??= new Set(fact.evidence.map(passage => passage.file)));
const shownConfidence = fact => fact.confidence.toFixed(2);
const isFiltered = () => FILTERS.some(id => byId(id).value);

// Ties stay in order of confidence.
const ORDERS = {
  surest: () => 0,
  doubtful: (one, other) => one.confidence - other.confidence,
  relation: (one, other) => alphabetical(namesOf(one)[RELATION], namesOf(other)[RELATION]),
  head: (one, other) => alphabetical(namesOf(one)[HEAD], namesOf(other)[HEAD]),
  document: ({ best: one }, { best: other }) =>
    alphabetical(one.file, other.file) || (one.page ?? 0) - (other.page ?? 0) || (one.line ?? 0) - (other.line ?? 0),
  conflict: (one, other) => Math.sign(other.conflicts.length) - Math.sign(one.conflicts.length),
  decision: (one, other) => STATE_ORDER.indexOf(stateOf(one)) - STATE_ORDER.indexOf(stateOf(other)),
};
const surestFirst = [...facts].sort((one, other) => other.confidence - one.confidence);

function hasWords(fact, words) {
  const passages = () => new Set([fact.best, ...fact.evidence].map(({ text }) => text));
  fact.searched ??= folded([...fact.names, ...filesOf(fact), ...passages()].join("\n"));
  const corrected = fact.verdict?.correction ? folded(namesOf(fact).join("\n")) : "";
  return words.every(word => fact.searched.includes(word) || corrected.includes(word));
}

function chosenFacts() {
  const [search, relation, file, least, most, conflict, decision] = FILTERS.map(id => byId(id).value);
  const words = folded(search).split(/\s+/).filter(Boolean);
  const passes = fact =>
    (!relation || fact.names[RELATION] === relation || namesOf(fact)[RELATION] === relation) &&
    (!file || filesOf(fact).has(file)) &&
    (!least || Number(shownConfidence(fact)) >= Number(least)) &&
    (!most || Number(shownConfidence(fact)) <= Number(most)) &&
    (!conflict || fact.conflicts.length > 0 === (conflict === "with")) &&
    (!decision || stateOf(fact) === decision || fact.verdict?.decision === decision) &&
    (!words.length || hasWords(fact, words));
  return surestFirst.filter(passes).sort(ORDERS[byId("order").value]);
}

function offerChoices(id, valuesOf) {
  const counts = new Map();
  for (const fact of facts) for (const value of valuesOf(fact)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const options = document.createDocumentFragment();
  for (const value of [...counts.keys()].sort(alphabetical)) {
    options.append(new Option(`${value} (${numeral(counts.get(value))})`, value));
  }
  byId(id).append(options);
}

function clearFilters() {
  for (const id of FILTERS) byId(id).value = "";
}
