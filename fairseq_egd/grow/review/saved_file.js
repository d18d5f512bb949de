// The decisions as JSON Lines: saving them, and loading them back.

const FILE_NAME = "decisions.jsonl";
const DOWNLOAD_MS = 60_000; // how long the browser has to start reading the file
const OTHER_LINE_BREAKS = /[\u0085\u2028\u2029]/g; // JSON allows them raw, but some readers split lines there

function decidedRow(fact) {
  const { decision, correction } = fact.verdict;
  if (!correction) return { ...fact.row, decision };
  const details = { ...fact.row.details[0], names: correction.names, ...spansIn(fact.best, fact, correction) };
  return { ...fact.row, triples: [correction.triple], details: [details], proposed: fact.triple, decision };
}

function jsonLine(row) {
  const escaped = found => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(row).replace(OTHER_LINE_BREAKS, escaped) + "\n";
}

function saveDecisions() {
  const lines = facts.filter(fact => fact.verdict).map(fact => jsonLine(decidedRow(fact)));
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(element("a"), { href, download: FILE_NAME }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  markSaved(facts);
  say(`Saved ${counted(lines.length, "decision")} as a download, ${FILE_NAME}.`);
}

// The id and the verdict on one line, or null if it holds none.
function parseDecision(line) {
  try {
    const { id, decision, proposed, triples, details } = JSON.parse(line);
    const verdict = { decision };
    if (proposed && decision === "accepted") verdict.correction = { triple: triples[0], names: details[0].names };
    return typeof id === "string" && isVerdict(verdict) ? [id, verdict] : null;
  } catch {
    return null;
  }
}

// All of the file or none of it. The last line about a fact counts.
async function loadDecisions(file) {
  const refuse = why => say(["Nothing was loaded from ", isolated(file.name), `: ${why}.`], { problem: true });
  const text = await file.text().catch(() => null);
  if (text === null) return refuse("it cannot be read");
  const verdicts = new Map();
  for (const [at, line] of text.split("\n").entries()) {
    if (!line.trim()) continue;
    const parsed = parseDecision(line);
    if (!parsed) return refuse(`line ${at + 1} is not a saved decision`);
    verdicts.set(...parsed);
  }
  const changes = [...verdicts].map(([id, verdict]) => [factsById.get(id), verdict]).filter(([fact]) => fact);
  const replaced = changes.filter(([fact, verdict]) => fact.verdict && !sameVerdict(fact.verdict, verdict)).length;
  const foreign = verdicts.size - changes.length;
  decide(changes);
  markSaved(changes.map(([fact]) => fact));
  const report = [`Loaded ${counted(changes.length, "decision")}.`];
  if (replaced) report.push(`Replaced ${numeral(replaced)} made here; Undo goes back.`);
  if (foreign) report.push(`Left out ${counted(foreign, "fact")} not on this page; so will Save, so keep that file.`);
  say(report.join(" "), { problem: replaced + foreign > 0 });
}
