// Makes elements. Text only ever becomes a text node, so it cannot be markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(element, children) {
  element.replaceChildren();
  fill(element, {}, children);
}

// Keeps the choice, if it is still among the names.
function offer(select, names) {
  const chosen = Math.max(0, names.indexOf(select.value));
  show(select, names.map((name) => html("option", { value: name }, name)));
  select.selectedIndex = chosen;
}

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
