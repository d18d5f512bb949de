// A passage with its head and tail highlighted.

const SHORTEST_CUT = 12; // code points; fewer are not worth an ellipsis
const LONGEST_WORD = 15; // how far a cut moves to fall between words

// Unmarked code points, less all but the first `start` and the last `end` of them.
function shortened(points, start, end) {
  if (points.length <= start + end + SHORTEST_CUT) return points.join("");
  const first = points.slice(0, start).join("").replace(new RegExp(`\\s\\S{0,${LONGEST_WORD}}$`, "u"), " ");
  const last = points.slice(points.length - end).join("").replace(new RegExp(`^\\S{0,${LONGEST_WORD}}\\s`, "u"), " ");
  return `${first}…${last}`;
}

// Keeps `context` code points on each side of a highlight. Spans count code points, and may overlap.
function highlighted(tag, text, { head_span, tail_span }, context) {
  const points = [...text];
  const spans = Object.entries({ head: head_span, tail: tail_span }).filter(([, span]) => span);
  const inside = spans.flatMap(([, span]) => span).filter(at => at > 0 && at < points.length);
  const cuts = [...new Set([0, ...inside, points.length])].sort((one, other) => one - other);
  const pieces = cuts.slice(1).map((end, at) => {
    const start = cuts[at], piece = points.slice(start, end);
    const roles = spans.filter(([, span]) => span[0] <= start && end <= span[1]).map(([role]) => role);
    if (roles.length) return element("mark", roles.join(" "), piece.join(""));
    if (end === points.length) return shortened(piece, 3 * context, 0); // what follows hides no highlight
    return shortened(piece, start === 0 ? 0 : context, context);
  });
  const passage = element(tag, "passage", ...pieces);
  passage.dir = "auto";
  return passage;
}
