// Turns keys into the names of actions.

const KEYS = {
  a: "accept", c: "correct", f: "reject-false", u: "reject-unwanted", x: "clear", z: "undo", s: "save",
  j: "next", k: "previous", n: "next-undecided", "/": "find", "?": "show-help",
};
const CONTROL_KEYS = { z: "undo", s: "save" };
const SCROLL_KEYS = {
  ArrowDown: "next", ArrowUp: "previous", PageDown: "page-down", PageUp: "page-up", Home: "first", End: "last",
};
// Holding a key down moves, but never decides on facts that nobody saw.
const REPEATABLE = new Set(Object.values(SCROLL_KEYS));

// On a keyboard without Latin letters, the key in the letter's place.
function characterOf({ key, code }) {
  const latin = /^[\x00-\x7f]*$/.test(key);
  return (latin ? key : code.replace("Key", "")).toLowerCase();
}

function actionOf(event) {
  const { key, target } = event;
  if (!key || event.isComposing || event.altKey || byId("help").open) return null;
  const typing = target.matches("input, select");
  if (event.ctrlKey || event.metaKey) {
    const action = event.shiftKey ? null : CONTROL_KEYS[characterOf(event)];
    return action === "undo" && (typing || editor.fact) ? null : action;
  }
  if (editor.fact && key === "Escape") return "cancel";
  if (editor.fact && key === "Enter" && target === byId("new-relation")) return "submit";
  if (editor.fact) return null;
  if (key === "Escape" || (typing && key === "Enter")) return "leave-field";
  if (typing) return null;
  if (target === byId("reading") && key.startsWith("Page")) return null; // scrolls the passages
  return KEYS[characterOf(event)] ?? SCROLL_KEYS[key];
}

function bindKeys(actions) {
  addEventListener("keydown", event => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || REPEATABLE.has(action)) actions[action]();
  });
}
