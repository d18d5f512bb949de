// The selected fact in full: its passages, and how it stands to the KB.

const CARD_CONTEXT = 200; // code points kept beside a highlight, until the whole passage is asked for
const PASSAGES_AT_ONCE = 10;
const CHOICE_BUTTONS = { accepted: "accept", corrected: "correct", false: "reject-false", unwanted: "reject-unwanted" };

const joined = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));
const listed = (names, separator) => joined(names.map(name => isolated(name)), separator);

function quotation(passage, fact, correction) {
  const spans = spansIn(passage, fact, correction);
  const quote = highlighted("blockquote", passage.text, spans, CARD_CONTEXT);
  const source = [
    passage.file && isolated(passage.file),
    passage.page != null && `page ${passage.page}`,
    passage.line != null && `line ${passage.line}`,
    passage.confidence != null && `confidence ${shownConfidence(passage)}`,
  ];
  if (quote.textContent !== passage.text) {
    const whole = element("button", "link", "Whole passage");
    whole.onclick = () => {
      quote.replaceWith(highlighted("blockquote", passage.text, spans, Infinity));
      whole.previousSibling?.remove();
      whole.remove();
    };
    source.push(whole);
  }
  return element("figure", "", quote, element("figcaption", "", ...joined(source.filter(Boolean), " · ")));
}

function notesOn(fact, correction) {
  const note = (...parts) => element("li", "", ...parts);
  const { head_span, tail_span } = spansIn(fact.best, fact, correction);
  const names = (correction ?? fact).names;
  const unstated = [!head_span && names[HEAD], !tail_span && names[TAIL]].filter(Boolean);
  const fresh = fact.newEntities.filter(name => !correction || names.includes(name));
  const conflict = correction ? "As proposed, it conflicts with the KB, which has " : "Conflicts with the KB, which has ";
  return [
    correction && note("Proposed as ", ...listed(fact.names, " · ")),
    fact.conflicts.length && element("li", "conflict", conflict, ...listed(fact.conflicts, "; ")),
    fact.known && !correction && note("The KB has this fact already"),
    fresh.length && note("New to the KB: ", ...listed(fresh, "; ")),
    unstated.length && note("Not named in the passage: ", ...listed(unstated, "; ")),
  ].filter(Boolean);
}

const card = {
  fact: null,
  passagesShown: PASSAGES_AT_ONCE,

  // The editor passes the correction that is being typed.
  draw(fact, correction = fact?.verdict?.correction) {
    byId("card").hidden = !fact;
    if (fact !== this.fact) {
      this.passagesShown = PASSAGES_AT_ONCE;
      byId("reading").scrollTop = 0;
    }
    this.fact = fact;
    if (!fact) return;
    const [head, relation, tail] = (correction ?? fact).names;
    byId("triple").replaceChildren(
      element("mark", "head", isolated(head)), " ",
      isolated(relation, "relation"), " ",
      element("mark", "tail", isolated(tail)),
    );
    byId("best").replaceChildren(quotation(fact.best, fact, correction));
    byId("notes").replaceChildren(...notesOn(fact, correction));
    for (const [state, id] of Object.entries(CHOICE_BUTTONS)) byId(id).ariaPressed = stateOf(fact) === state;
    byId("clear").hidden = !fact.verdict;
    this.drawOthers(fact, correction);
  },

  drawOthers(fact, correction) {
    const inChosenFile = passage => passage.file === byId("document").value;
    const others = fact.evidence.slice(1).sort((one, other) => inChosenFile(other) - inChosenFile(one));
    byId("others-title").hidden = !others.length;
    byId("others-title").textContent = counted(others.length, "more passage");
    byId("others").replaceChildren(...others.slice(0, this.passagesShown).map(one => quotation(one, fact, correction)));
    byId("more").hidden = others.length <= this.passagesShown;
  },

  showMore() {
    this.passagesShown *= 3;
    this.drawOthers(this.fact, this.fact.verdict?.correction);
  },
};
