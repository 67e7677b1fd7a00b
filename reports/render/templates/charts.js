// The heat map of pairs, and the histogram of sizes.

// For each relation, how often it held for a pair and how often it could have.
const RELATIONS = {
  enables: (pair) => [pair.enabled, pair.idle],
  disables: (pair) => [pair.disabled, pair.active],
  differs: (pair) => [pair.differed, pair.compared],
  smaller: (pair) => [pair.smaller, pair.compared],
  faster: (pair) => [pair.faster, pair.compared],
};

function setUpHeatMap(section, { passes, pairs }) {
  const table = passes.map(() => []);
  for (const [first, second, counts] of pairs) {
    const [idle, enabled, active, disabled, compared, differed, smaller, faster] = counts;
    table[first][second] = { idle, enabled, active, disabled, compared, differed, smaller, faster };
  }
  const relation = section.querySelector("select");
  const map = section.querySelector(".heat");
  const output = section.querySelector("output");
  const cell = (pair) => {
    const [times, chances] = pair ? RELATIONS[relation.value](pair) : [0, 0];
    if (chances === 0) return html("td", { class: "unseen" });
    // What happened even once must not look like what never did.
    const heat = times === 0 ? 0 : 15 + (85 * times) / chances;
    return html("td", { style: `--heat:${heat.toFixed(0)}%` });
  };
  const draw = () => {
    const headings = passes.map((name) => html("th", { scope: "col" }, html("span", {}, name)));
    const corner = html("th", { class: "corner" }, "second \u2192", html("br"), "first \u2193");
    const row = (name, first) =>
      html("tr", {}, html("th", { scope: "row" }, name), passes.map((_, at) => cell(table[first][at])));
    show(map, [html("table", {}, html("tr", {}, corner, headings), passes.map(row))]);
  };
  map.onpointerover = map.onclick = ({ target }) => {
    if (target.tagName !== "TD") return;
    const [first, second] = [target.parentNode.rowIndex - 1, target.cellIndex - 1];
    show(output, describePair(passes[first], passes[second], table[first][second]));
  };
  map.style.setProperty("--square", `clamp(17px, ${300 / passes.length}px, 36px)`);
  relation.onchange = draw;
  output.textContent = "Point at a square. Its row is the pass that runs first.";
  draw();
}

function describePair(first, second, pair) {
  const title = html("b", {}, html("code", {}, first), " then ", html("code", {}, second));
  if (!pair) return [title, html("p", {}, "The sweep did not see this pair change a program.")];
  const fact = (label, relation, where) => {
    const [times, chances] = RELATIONS[relation](pair);
    const share = chances ? `${grouped(times)} of ${counted(chances, "distinct program")} ${where}` : "not seen";
    return html("p", {}, html("b", {}, label), ` ${share}`);
  };
  return [
    title,
    fact("Enables:", "enables", `in which ${second} had nothing to do`),
    fact("Disables:", "disables", `in which ${second} had work`),
    fact("Order matters:", "differs", "that got both orders"),
    fact("Smaller this way:", "smaller", ""),
    fact("Faster this way:", "faster", ""),
  ];
}

function setUpHistogram(section, { sizes }) {
  const { program, logarithmic } = controlsOf(section);
  const box = section.querySelector(".histogram");
  const draw = () =>
    show(box, [histogram(sizes[program.selectedIndex], logarithmic.checked, box.clientWidth)]);
  offer(program, sizes.map(({ name }) => name));
  program.onchange = logarithmic.onchange = draw;
  window.addEventListener("resize", draw);
  return draw;
}

// The last bin takes every larger size too.
const LAST_BIN = 200;
const nameOfBin = (bin) => `${bin === LAST_BIN ? "\u2265" : ""}${bin}%`;

// A few round numbers from zero to at most `tallest`, evenly spaced on the scale.
function roundNumbers(tallest, isLogarithmic) {
  const digits = Math.floor(Math.log10(tallest));
  const spaced = (step, last) => Array.from({ length: Math.floor(last / step) + 1 }, (_, at) => at * step);
  if (isLogarithmic) return [0, ...spaced(Math.ceil((digits + 1) / 7), digits).map((power) => 10 ** power)];
  const steps = [0.5, 1, 2].map((factor) => Math.ceil(factor * 10 ** digits));
  return spaced(steps.find((step) => tallest / step <= 5), tallest);
}

function histogram({ bins, yardstick, yardstick_name }, isLogarithmic, width) {
  const [height, left, right, top, bottom] = [240, 52, 18, 22, 40];
  const entries = Object.entries(bins).map(([bin, orders]) => [Number(bin), orders]);
  const marks = [100, yardstick ?? 100, ...entries.map(([bin]) => bin)];
  const least = Math.floor(Math.min(...marks) / 10) * 10;
  const most = Math.floor(Math.max(...marks) / 10) * 10 + 10;
  const tallest = Math.max(1, ...entries.map(([, orders]) => orders));
  const scale = isLogarithmic ? Math.log1p : (orders) => orders;
  const x = (share) => left + ((share - least) / (most - least)) * Math.max(0, width - left - right);
  const y = (orders) => height - bottom - (scale(orders) / scale(tallest)) * (height - top - bottom);
  const label = (text, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, text);

  const parts = [];
  for (const orders of roundNumbers(tallest, isLogarithmic)) {
    const text = orders.toLocaleString("en-US", { notation: orders < 1e15 ? "compact" : "scientific" });
    parts.push(svg("line", { x1: left, x2: x(most), y1: y(orders), y2: y(orders) }));
    parts.push(label(text, left - 8, y(orders) + 4, "end"));
  }
  const tick = 10 * Math.ceil(50 / Math.max(1, x(least + 10) - left));
  for (let share = least; share <= most; share += tick) {
    if (share <= LAST_BIN) parts.push(label(nameOfBin(share), x(share), y(0) + 16, "middle"));
  }
  for (const [bin, orders] of entries) {
    const bar = Math.max(1, y(0) - y(orders));
    const box = { x: x(bin), y: y(0) - bar, width: (x(bin + 1) - x(bin)) * 0.85, height: bar };
    parts.push(svg("rect", box, svg("title", {}, `${nameOfBin(bin)}: ${counted(orders, "order")}`)));
  }
  if (yardstick !== null) {
    const at = x(yardstick);
    parts.push(svg("line", { class: "mark", x1: at, x2: at, y1: top - 6, y2: y(0) }));
    parts.push(label(yardstick_name, at, top - 10, "middle"));
  }
  parts.push(label("orders", left - 8, top - 10, "end"));
  parts.push(label("size, as a share of the baseline's", (left + x(most)) / 2, height - 4, "middle"));
  return svg("svg", { width, height, role: "img", "aria-label": "Orders by size" }, parts);
}
