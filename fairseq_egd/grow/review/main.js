// What each action does, and the start of the page.

const STATE_LABELS = {
  undecided: "Cleared", accepted: "Accepted", corrected: "Corrected", false: "False", unwanted: "Unwanted",
};

function drawProgress() {
  const counts = tally(facts);
  const decided = facts.length - counts.undecided;
  const remaining = `${numeral(counts.undecided)} of ${numeral(facts.length)} to review`;
  const finished = facts.length ? `All ${numeral(decided)} reviewed` : "No facts";
  byId("remaining").textContent = counts.undecided ? remaining : finished;
  byId("tally").textContent = decided ? DECISIONS.map(one => `${numeral(counts[one])} ${one}`).join(" · ") : "";
  for (const part of byId("bar").children) {
    part.style.width = `${(100 * counts[part.className]) / (facts.length || 1)}%`;
  }
  byId("unsaved").textContent = counts.unsaved ? `● ${numeral(counts.unsaved)} unsaved` : decided ? "All saved" : "";
  byId("unsaved").classList.toggle("due", counts.unsaved > 0);
  byId("save").classList.toggle("primary", counts.unsaved > 0);
  byId("save").disabled = !decided && !counts.unsaved;
  byId("undo").disabled = !undoSteps.length;
  byId("storage-warning").hidden = !storage.failed;
  document.title = `${counts.unsaved ? "● " : ""}Review facts`;

  const shown = counted(list.facts.length, "fact");
  byId("shown").textContent = isFiltered() ? `${shown} shown, ${numeral(tally(list.facts).undecided)} to review` : shown;
  byId("reset").hidden = !isFiltered();
  byId("empty").hidden = list.facts.length > 0;
  byId("empty").textContent = facts.length ? "No fact passes these filters." : "There are no new facts to review.";
}

function draw() {
  drawProgress();
  card.draw(list.selected, editor.fact ? editor.correction() : undefined);
  list.draw();
}

function select(at) {
  editor.close();
  list.moveTo(at);
  draw();
}

// Only a change of filters changes the list: a fact stays in sight after it is decided.
function refilter() {
  list.fill(chosenFacts());
  select(list.facts.findIndex(fact => !fact.verdict));
}

const focusList = () => list.box.focus({ preventScroll: true });
const inWords = fact => listed(namesOf(fact), " · ");

function judge(verdict) {
  const fact = list.selected;
  if (!fact) return;
  // Someone who is going over old decisions wants the next line, not the next undecided fact.
  const revising = Boolean(fact.verdict);
  decide([[fact, verdict]]);
  say([`${STATE_LABELS[stateOf(fact)]}: `, ...inWords(fact)]);
  const next = revising ? list.at + 1 : list.nextUndecided();
  select(verdict && next >= 0 ? next : list.at);
  focusList();
}

function undoAndShow() {
  const changed = undo();
  if (!changed.length) return;
  if (changed.length > 1) {
    say(`Undid ${counted(changed.length, "decision")}.`);
    return refilter();
  }
  const [fact] = changed;
  say(["Undone: ", ...inWords(fact)]);
  if (!list.facts.includes(fact)) list.fill(chosenFacts());
  if (!list.facts.includes(fact)) {
    clearFilters();
    list.fill(chosenFacts());
  }
  select(list.facts.indexOf(fact));
}

// A button with the name of an action as its id does that action.
const actions = {
  accept: () => judge(list.selected?.verdict?.correction ? list.selected.verdict : { decision: "accepted" }),
  correct: () => list.selected && editor.open(list.selected),
  "reject-false": () => judge({ decision: "false" }),
  "reject-unwanted": () => judge({ decision: "unwanted" }),
  clear: () => list.selected?.verdict && judge(null),
  undo: undoAndShow,
  next: () => select(list.at + 1),
  previous: () => select(list.at - 1),
  "page-down": () => select(list.at + list.linesInView),
  "page-up": () => select(list.at - list.linesInView),
  first: () => select(0),
  last: () => select(Infinity),
  "next-undecided"() {
    const at = list.nextUndecided();
    if (at < 0) say("No fact in this list is undecided.");
    else select(at);
  },
  "leave-field": focusList,
  submit: () => byId("editor").requestSubmit(),
  more: () => card.showMore(),
  load: () => byId("file").click(),
  "show-help": () => byId("help").showModal(),
  "close-help": () => byId("help").close(),
  "show-filters": () => (byId("show-filters").ariaExpanded = byId("filters").classList.toggle("open")),
  find() {
    if (!byId("filters").classList.contains("open")) actions["show-filters"]();
    byId("search").focus();
    byId("search").select();
  },
  reset() {
    clearFilters();
    refilter();
    focusList();
  },
  swap() {
    editor.swap();
    draw();
    editor.fields[HEAD].focus(); // so that Enter accepts, and does not swap back
  },
  cancel() {
    select(list.at);
    focusList();
  },
  save() {
    if (byId("save").disabled) return;
    saveDecisions();
    drawProgress();
  },
};

function bindFilters() {
  // After a choice by mouse, letters should decide on facts again, and not pick other options.
  let byMouse = false;
  const form = byId("filters");
  form.addEventListener("pointerdown", () => (byMouse = true));
  form.addEventListener("keydown", () => (byMouse = false));
  form.addEventListener("input", ({ target }) => target.matches("input") && refilter());
  form.addEventListener("change", ({ target }) => {
    if (!target.matches("select")) return;
    refilter();
    if (byMouse) focusList();
  });
}

function bindPage() {
  for (const button of document.querySelectorAll("button[id]")) {
    if (actions[button.id]) button.addEventListener("click", actions[button.id]);
  }
  list.box.addEventListener("scroll", () => list.draw());
  list.box.addEventListener("click", ({ target }) => {
    const line = target.closest(".line");
    if (!line) return;
    editor.close();
    list.at = Number(line.dataset.at); // without scrolling the line from under the pointer
    draw();
  });
  new ResizeObserver(() => list.draw()).observe(list.box);
  byId("editor").addEventListener("input", () => card.draw(editor.fact, editor.correction()));
  byId("editor").addEventListener("submit", event => {
    event.preventDefault();
    const correction = editor.correction();
    judge({ decision: "accepted", ...(correction && { correction }) });
  });
  byId("file").addEventListener("change", async ({ target }) => {
    if (target.files.length) await loadDecisions(target.files[0]);
    target.value = ""; // so that the same file can be chosen again
    refilter();
  });
  addEventListener("beforeunload", event => storage.failed && tally(facts).unsaved && event.preventDefault());
}

function followOtherTabs() {
  let frame = 0;
  storage.watch(id => {
    if (!factsById.has(id)) return;
    recall(factsById.get(id));
    cancelAnimationFrame(frame); // a file loaded there changes thousands at once
    frame = requestAnimationFrame(draw);
  });
}

storage.probe();
facts.forEach(recall);
offerChoices("relation", fact => [fact.names[RELATION]]);
offerChoices("document", filesOf);
bindKeys(actions);
bindFilters();
bindPage();
followOtherTabs();
refilter();
focusList();
