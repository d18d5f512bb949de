"use strict";
// The searchable examples. Users' text enters the page only as text nodes.

const PAGE_SIZE = 25;
const KINDS = ["right", "invented", "missing"];
const byId = (id) => document.getElementById(id);
const { systems, strings, entries } = JSON.parse(byId("data").textContent);
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("_", " ").toLowerCase();
const folded = strings.map(fold);
let matches = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function row(label, content, className = "") {
  return element("div", `row ${className}`, element("span", "", label), element("span", "", ...content));
}

function chips(marked) {
  const chip = (triple, kind) =>
    element("span", `triple ${KINDS[kind]}`, kind ? element("b", "", `${KINDS[kind]}: `) : "", strings[triple]);
  const made = marked.flatMap((triples, kind) => triples.map((triple) => chip(triple, kind)));
  return made.length ? made : [element("i", "", "no triples")];
}

function sentence(text) {
  return [strings[text] || element("i", "", "no text")];
}

function chosen(perSystem) {
  const at = byId("system").selectedIndex;
  return at ? [perSystem[at - 1]] : perSystem;
}

function card([title, triples, texts, answers]) {
  const rows = triples.length ? [row("Triples", chips([triples]), "given")] : [];
  const eachSystem = (show) =>
    chosen(answers).forEach((answer, at) => rows.push(...show(chosen(systems)[at], ...answer)));
  if (triples.length) {
    eachSystem((name, description, [readBack]) => [
      row(name, sentence(description)),
      ...(texts.length ? [] : [row("read back", chips(readBack))]),
    ]);
  }
  texts.forEach((text, at) => {
    rows.push(row("Text", sentence(text), "given"));
    eachSystem((name, _, lists, retold) => [
      row(name, chips(lists[at])),
      ...(triples.length ? [] : [row("retold", sentence(retold[at]))]),
    ]);
  });
  return element("article", "", element("h3", "", strings[title]), ...rows);
}

function showMore() {
  const list = byId("list");
  list.append(...matches.slice(list.children.length, list.children.length + PAGE_SIZE).map(card));
  byId("more").hidden = list.children.length === matches.length;
}

function search() {
  const words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const hits = words.map((word) => folded.map((text) => text.includes(word)));
  const kind = KINDS.indexOf(byId("errors").value);
  matches = entries.filter(([title, triples, texts, answers]) => {
    const shown = chosen(answers);
    if (kind > 0 && !shown.some(([, lists]) => lists.some((marked) => marked[kind].length))) return false;
    const numbers = hits.length ? [title, triples, texts, shown].flat(Infinity) : [];
    return hits.every((hit) => numbers.some((number) => hit[number]));
  });
  byId("count").value = `${matches.length} of ${entries.length} entries`;
  byId("list").replaceChildren();
  showMore();
}

byId("system").append(...systems.map((name) => new Option(name)));
byId("system").hidden = systems.length === 1;
byId("search").addEventListener("input", search);
for (const id of ["system", "errors"]) byId(id).addEventListener("change", search);
byId("more").addEventListener("click", showMore);
search();
