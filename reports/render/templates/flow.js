// A flow graph, with its blocks in the order of the code. An edge to the next block goes straight
// down, other forward edges run on the right, and back edges on the left.

const FLOW = { width: 150, height: 26, gap: 16, lane: 11, margin: 16 };

// Gives each edge the innermost lane that is free along all its rows.
function assignLanes(edges) {
  const lanes = [];
  const ends = ({ from, to }) => [Math.min(from, to), Math.max(from, to)];
  const clash = (a, b) => ends(a)[0] <= ends(b)[1] && ends(b)[0] <= ends(a)[1] && a.to !== b.to;
  for (const edge of edges.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from))) {
    edge.lane = lanes.findIndex((lane) => !lane.some((other) => clash(edge, other)));
    if (edge.lane < 0) edge.lane = lanes.push([]) - 1;
    lanes[edge.lane].push(edge);
  }
  return lanes.length;
}

function flowGraph(blocks) {
  const { width, height, gap, lane, margin } = FLOW;
  const edges = blocks.flatMap(([, , , successors], from) => successors.map((to) => ({ from, to })));
  const left = margin + lane * assignLanes(edges.filter(({ from, to }) => to <= from));
  const right = margin + lane * assignLanes(edges.filter(({ from, to }) => to > from + 1));
  const top = (block) => gap / 2 + block * (height + gap);

  const arrow = ({ from, to, lane: number }) => {
    if (to === from + 1) {
      const line = `M${left + width / 2} ${top(from) + height} V${top(to)}`;
      return svg("path", { class: "edge", d: `${line} m-3 -5 l3 5 l3 -5` });
    }
    const isBack = to <= from;
    const [side, outwards] = isBack ? [left, -1] : [left + width, 1];
    const turn = side + outwards * lane * (number + 1);
    const line = `M${side} ${top(from) + height - 7} H${turn} V${top(to) + 7} H${side}`;
    const head = `m${outwards * 5} -3 l${outwards * -5} 3 l${outwards * 5} 3`;
    return svg("path", { class: isBack ? "edge back" : "edge", d: `${line} ${head}` });
  };
  const box = ([name, size, depth], at) => {
    const baseline = top(at) + height / 2 + 4;
    const about = `${name}: ${counted(size, "instruction")}, in ${counted(depth, "loop")}`;
    return svg(
      "g",
      { class: "block", style: `--heat:${Math.min(depth, 4) * 14}%`, "data-block": name },
      svg("title", {}, about),
      svg("rect", { x: left, y: top(at), width, height, rx: 4 }),
      svg("text", { x: left + 8, y: baseline }, name),
      svg("text", { x: left + width - 8, y: baseline, "text-anchor": "end" }, grouped(size)),
    );
  };
  const size = { width: left + width + right, height: top(blocks.length) - gap / 2 };
  return svg("svg", { ...size, role: "img", "aria-label": "Flow graph" }, edges.map(arrow), blocks.map(box));
}
