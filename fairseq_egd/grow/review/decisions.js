// What was decided, and undoing it. A verdict is { decision, correction? }, or null.
// Each fact gets its `verdict`, and `saved`: the verdict that it had in the last file saved or loaded.

const DECISIONS = ["accepted", "false", "unwanted"];
const undoSteps = [];

const isTriple = parts => Array.isArray(parts) && parts.length === 3 && parts.every(part => typeof part === "string");

function isVerdict(verdict) {
  if (!DECISIONS.includes(verdict?.decision)) return false;
  return !verdict.correction || (isTriple(verdict.correction.triple) && isTriple(verdict.correction.names));
}

const sameVerdict = (one, other) =>
  one?.decision === other?.decision && JSON.stringify(one?.correction) === JSON.stringify(other?.correction);

const stateOf = ({ verdict }) => (verdict?.correction ? "corrected" : verdict?.decision ?? "undecided");
const namesOf = fact => fact.verdict?.correction?.names ?? fact.names;

function recall(fact) {
  const { verdict, saved } = storage.read(fact.id) ?? {};
  fact.verdict = isVerdict(verdict) ? verdict : null;
  fact.saved = isVerdict(saved) ? saved : null;
}

function remember({ id, verdict, saved }) {
  storage.write(id, verdict || saved ? { verdict, saved } : null);
}

// Applies [fact, verdict] pairs, as one step to undo.
function decide(changes) {
  const real = changes.filter(([fact, verdict]) => !sameVerdict(fact.verdict, verdict));
  if (real.length) undoSteps.push(real.map(([fact]) => [fact, fact.verdict]));
  applyVerdicts(real);
}

// Returns the facts that changed.
function undo() {
  const step = undoSteps.pop() ?? [];
  applyVerdicts(step);
  return step.map(([fact]) => fact);
}

function applyVerdicts(changes) {
  for (const [fact, verdict] of changes) {
    fact.verdict = verdict;
    remember(fact);
  }
}

function markSaved(some) {
  for (const fact of some) {
    if (sameVerdict(fact.saved, fact.verdict)) continue;
    fact.saved = fact.verdict;
    remember(fact);
  }
}

function tally(some) {
  const counts = { undecided: 0, accepted: 0, false: 0, unwanted: 0, unsaved: 0 };
  for (const { verdict, saved } of some) {
    counts[verdict?.decision ?? "undecided"] += 1;
    if (verdict !== saved && !sameVerdict(verdict, saved)) counts.unsaved += 1;
  }
  return counts;
}
