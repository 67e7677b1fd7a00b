// Sorting, copying, the theme, and the choice of a sweep.

function controlsOf(section) {
  return Object.fromEntries([...section.querySelectorAll("[name]")].map((it) => [it.name, it]));
}

// A first click puts the greatest number, or the first name, at the top. A dash is always last.
function sortBy(heading) {
  const [isNumber, sorted] = [heading.classList.contains("number"), heading.getAttribute("aria-sort")];
  const descends = sorted ? sorted === "ascending" : isNumber;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  const sign = descends ? -1 : 1;
  const compare = (a, b) => {
    if (!isNumber) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const [x, y] = [a, b].map((cell) => Number(cell.dataset.value));
    return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
  };
  const [body, column] = [heading.closest("table").tBodies[0], heading.cellIndex];
  show(body, [...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
}

for (const button of document.querySelectorAll(".sheet th button")) {
  button.onclick = () => sortBy(button.parentNode);
}

for (const command of document.querySelectorAll("[data-fact=replay] code, [data-fact=command] code")) {
  const button = html("button", { class: "copy" }, "Copy");
  button.onclick = () => {
    // Where the clipboard is closed to the page, the selection is one key away from it.
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(() => (button.textContent = "Copied"), () => {});
  };
  command.after(" ", button);
}

document.getElementById("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};

const data = JSON.parse(document.getElementById("data").textContent);
const sweeps = document.querySelector("#sweeps select");
const cards = [...document.querySelectorAll(".card")];
const setUps = { pairs: setUpHeatMap, sizes: setUpHistogram, tour: setUpTour };
// A chart that must know its width gives a function that draws it once it is shown.
const redraws = cards.map((card, at) =>
  [...card.children].map((section) => setUps[section.dataset.part]?.(section, data[at])),
);

sweeps.onchange = () => {
  cards.forEach((card, at) => {
    card.hidden = at !== sweeps.selectedIndex;
    for (const section of card.children) section.id = card.hidden ? "" : section.dataset.part;
  });
  for (const link of document.querySelectorAll("nav [data-part]")) {
    link.hidden = !document.getElementById(link.dataset.part);
  }
  redraws[sweeps.selectedIndex]?.forEach((redraw) => redraw?.());
};
sweeps.onchange();
