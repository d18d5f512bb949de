// The list of facts and the place in it. Lines have one height, so only those in view are drawn.

const LINE_HEIGHT = parseFloat(getComputedStyle(document.documentElement).getPropertyValue("--line-height"));
const SPARE_LINES = 6; // drawn beyond each edge, for smooth scrolling
const LINE_CONTEXT = 28; // code points kept beside a highlight
const SIGNS = { undecided: "", accepted: "✓", corrected: "✎", false: "✕", unwanted: "–" };

const list = {
  facts: [],
  at: 0,
  box: byId("list"),

  get selected() {
    return this.facts[this.at];
  },

  get linesInView() {
    return Math.max(1, Math.floor(this.box.clientHeight / LINE_HEIGHT));
  },

  fill(chosen) {
    this.facts = chosen;
    this.box.hidden = !chosen.length;
    byId("lines").style.height = `${chosen.length * LINE_HEIGHT}px`;
  },

  // Selects a fact, and scrolls so that its neighbours show too.
  moveTo(at) {
    this.at = Math.max(0, Math.min(at, this.facts.length - 1));
    const margin = Math.min(2, Math.floor((this.linesInView - 1) / 2)) * LINE_HEIGHT;
    const top = this.at * LINE_HEIGHT;
    const least = top + LINE_HEIGHT + margin - this.box.clientHeight;
    this.box.scrollTop = Math.min(top - margin, Math.max(least, this.box.scrollTop));
  },

  // The place of the next undecided fact, going round the end, or -1.
  nextUndecided() {
    const later = this.facts.findIndex((fact, at) => at > this.at && !fact.verdict);
    return later >= 0 ? later : this.facts.findIndex(fact => !fact.verdict);
  },

  draw() {
    const top = Math.floor(this.box.scrollTop / LINE_HEIGHT);
    const first = Math.max(0, top - SPARE_LINES);
    const near = this.facts.slice(first, top + this.linesInView + SPARE_LINES);
    byId("lines").replaceChildren(...near.map((fact, offset) => this.line(fact, first + offset)));
    this.box.setAttribute("aria-activedescendant", `line-${this.at}`);
  },

  line(fact, at) {
    const [head, relation, tail] = namesOf(fact);
    const state = stateOf(fact);
    const spans = spansIn(fact.best, fact, fact.verdict?.correction);
    const line = element(
      "div", `line ${state}`,
      Object.assign(element("span", "sign", SIGNS[state]), { role: "img", ariaLabel: state, title: state }),
      element(
        "div", "names",
        element("div", "", isolated(head)),
        element("div", "", isolated(relation, "relation"), isolated(tail)),
      ),
      highlighted("p", fact.best.text, spans, LINE_CONTEXT),
      element("div", "score", shownConfidence(fact), fact.conflicts.length ? element("b", "", "conflict") : ""),
    );
    line.style.top = `${at * LINE_HEIGHT}px`;
    line.dataset.at = at;
    const place = { ariaSelected: at === this.at, ariaPosInSet: at + 1, ariaSetSize: this.facts.length };
    return Object.assign(line, { id: `line-${at}`, role: "option" }, place);
  },
};
