// One program, step by step: what each pass changed in the code, and the flow graph that it left.

// Unchanged lines that are shown around a change.
const CONTEXT = 3;
// The most pairs of lines that are compared. A larger change is shown as all removed and all added.
const MAX_COMPARISONS = 16e6;

// The lines of both listings as [kind, line], by their longest common subsequence.
function difference(before, after) {
  let [start, end] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [old, now] = [before, after].map((lines) => lines.slice(start, lines.length - end));
  const isSmall = old.length * now.length <= MAX_COMPARISONS;
  const row = now.length + 1;
  const common = new Uint16Array(isSmall ? (old.length + 1) * row : 0);
  for (let i = old.length - 1; isSmall && i >= 0; i--) {
    for (let j = now.length - 1, at = i * row + j; j >= 0; j--, at--) {
      const without = Math.max(common[at + 1], common[at + row]);
      common[at] = old[i] === now[j] ? common[at + row + 1] + 1 : without;
    }
  }
  const rows = after.slice(0, start).map((line) => ["", line]);
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    const keepsMore = !isSmall || j === now.length || common[(i + 1) * row + j] >= common[i * row + j + 1];
    if (old[i] === now[j]) rows.push(["", now[j++]]), i++;
    else if (i < old.length && keepsMore) rows.push(["removed", old[i++]]);
    else rows.push(["added", now[j++]]);
  }
  return rows.concat(after.slice(after.length - end).map((line) => ["", line]));
}

// The rows as elements, with the long unchanged runs folded unless the listing is wanted whole.
function listing(rows, texts, isWhole) {
  const signs = { added: "+", removed: "-", "": " " };
  const isNearChange = (at) => rows.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(([kind]) => kind);
  const elements = [];
  let folded = 0;
  const unfold = () => {
    if (folded) elements.push(html("span", { class: "fold" }, `  \u22ef ${counted(folded, "line")}\n`));
    folded = 0;
  };
  rows.forEach(([kind, line], at) => {
    if (!isWhole && !isNearChange(at)) return folded++;
    unfold();
    elements.push(html("span", { class: kind }, `${signs[kind]} ${texts[line]}\n`));
  });
  unfold();
  return elements;
}

function change(before, after) {
  if (before === after || before === null || after === null) return html("span");
  const sign = after < before ? "\u2212" : "+";
  return html("span", { class: after < before ? "fell" : "rose" }, sign + grouped(Math.abs(after - before)));
}

function setUpTour(section, { tours }) {
  const { program, function: chosen, form, whole, back, next } = controlsOf(section);
  const part = (selector) => section.querySelector(selector);
  const tour = () => tours[program.selectedIndex];
  let current = 0;

  const drawFlow = () => {
    const graphs = tour().stops[current].graphs.map((at) => tour().graphs[at]);
    const [, blocks] = graphs[chosen.selectedIndex] ?? [];
    const absent = "A flow graph needs RV64 assembly, and this listing is not that.";
    part(".shape").textContent = blocks ? "Blocks and their lengths; loops are shaded" : "Flow graph";
    show(part(".flow"), [blocks ? flowGraph(blocks) : html("p", {}, absent)]);
  };
  const drawListing = () => {
    const { stops, paragraphs, lines } = tour().forms[form.selectedIndex];
    const linesAt = (stop) => stops[stop].flatMap((at) => paragraphs[at]);
    const rows = difference(linesAt(Math.max(0, current - 1)), linesAt(current));
    const isWhole = whole.checked || current === 0;
    show(part("pre"), listing(rows.filter(([kind]) => !isWhole || kind !== "removed"), lines, isWhole));
    if (!isWhole) part("pre").scrollTop = 0;
  };
  const visit = (at) => {
    const { stops, graphs } = tour();
    const { step, pass, counts } = stops[(current = at)];
    const size = counts.static === null ? [] : [counted(counts.static, "instruction")];
    const executed = counts.dynamic === null ? [] : [`${grouped(counts.dynamic)} executed`];
    part(".step").textContent = [step ? `After step ${step}, ${pass}` : "The baseline", ...size, ...executed].join(" \u00b7 ");
    offer(chosen, stops[at].graphs.map((graph) => graphs[graph][0]));
    const buttons = section.querySelectorAll(".stops button");
    buttons.forEach((button, other) => button.setAttribute("aria-current", other === at));
    const list = part(".stops");
    list.scrollTop = buttons[at].offsetTop - list.clientHeight / 2;
    [back.disabled, next.disabled] = [at === 0, at === stops.length - 1];
    drawListing();
    drawFlow();
  };
  const begin = () => {
    const { stops, forms, broken_by: culprit } = tour();
    offer(form, forms.map(({ name }) => name));
    const item = ({ pass, counts }, at) => {
      const before = stops[Math.max(0, at - 1)].counts;
      const changes = [change(before.static, counts.static), change(before.dynamic, counts.dynamic)];
      const button = html("button", {}, html("code", {}, pass), changes);
      button.onclick = () => visit(at);
      return html("li", {}, button);
    };
    const heading = html("li", { class: "heading" }, ["pass", "size", "executed"].map((it) => html("span", {}, it)));
    const ending = culprit === null ? [] : [html("li", { class: "rose" }, `${culprit} breaks the program`)];
    show(part(".stops"), [heading, stops.map(item), ending]);
    visit(Math.min(1, stops.length - 1));
  };
  offer(program, tours.map(({ name }) => name));
  program.onchange = begin;
  chosen.onchange = drawFlow;
  form.onchange = whole.onchange = drawListing;
  back.onclick = () => visit(current - 1);
  next.onclick = () => visit(current + 1);
  begin();
}
