// The form that corrects a fact.

// What a text field makes of a name, to tell whether it was changed.
const asTyped = name => name.replace(/\s+/g, " ").trim();

const editor = {
  fact: null,
  start: null, // the triple and names that the fields began with; two namesakes differ only here
  fields: ["new-head", "new-relation", "new-tail"].map(byId),

  open(fact) {
    this.fact = fact;
    this.start = fact.verdict?.correction ?? fact;
    const { names } = this.start;
    const relations = new Set([...relationSpellings.keys(), fact.names[RELATION], names[RELATION]]);
    this.fields[RELATION].replaceChildren(...[...relations].sort(alphabetical).map(name => new Option(name, name)));
    this.fields.forEach((field, part) => (field.value = part === RELATION ? names[part] : asTyped(names[part])));
    byId("editor").hidden = false;
    this.fields[HEAD].focus();
    this.fields[HEAD].select();
  },

  close() {
    this.fact = null;
    byId("editor").hidden = true;
  },

  swap() {
    const [head, , tail] = this.fields;
    [head.value, tail.value] = [tail.value, head.value];
    this.start = { triple: [...this.start.triple].reverse(), names: [...this.start.names].reverse() };
  },

  // The [spelling, name] in a field. A name that the fact had, on either side, keeps the KB's spelling.
  part(part) {
    const typed = this.fields[part].value;
    const places = part === RELATION ? [RELATION] : [part, HEAD + TAIL - part];
    for (const { triple, names } of [this.start, this.fact]) {
      const place = places.find(at => asTyped(names[at]) === asTyped(typed));
      if (place !== undefined) return [triple[place], names[place]];
    }
    return part === RELATION ? [relationSpellings.get(typed), typed] : [typed.trim(), typed.trim()];
  },

  // Null while the form says what was proposed.
  correction() {
    const parts = [HEAD, RELATION, TAIL].map(part => this.part(part));
    const triple = parts.map(([spelling]) => spelling);
    return sameParts(triple, this.fact.triple) ? null : { triple, names: parts.map(([, name]) => name) };
  },
};
