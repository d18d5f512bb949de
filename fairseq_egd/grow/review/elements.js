// Making and filling elements. Strings go in as text nodes, never as markup.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// A name whose direction of writing does not spill onto its neighbours.
const isolated = (text, className = "") => element("bdi", className, text);

const numeral = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
const alphabetical = new Intl.Collator(undefined, { numeric: true }).compare;

function say(parts, { problem = false } = {}) {
  byId("message").replaceChildren(...[parts].flat());
  byId("message").classList.toggle("problem", problem);
}
