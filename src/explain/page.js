// Builds the page from its data. Every name goes in through `textContent`, so none is ever read as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// The columns. A row's first key is its own source line, and the others are those that it covers.

const columns = [];

function addColumn(parent, name, rows) {
  const section = add(parent, "section", { "data-name": name });
  add(section, "h2", {}, name);
  const list = add(section, "div", { class: "rows" });
  for (const row of rows) {
    row.element = add(list, "div", { class: "row" }, row.text);
    if (row.keys.length === 0 && !row.account) continue;
    row.element.tabIndex = 0;
    row.element.onclick = () => pick(row);
    row.element.onkeydown = (event) => void (event.key === "Enter" && pick(row));
  }
  columns.push({ list, rows });
  return section;
}

function pick(picked) {
  const isLinked = (row) => row === picked || picked.keys.includes(row.keys[0]) || row.keys.includes(picked.keys[0]);
  for (const { list, rows } of columns) {
    for (const row of rows) {
      row.element.classList.toggle("linked", isLinked(row));
      row.element.classList.toggle("picked", row === picked);
    }
    const first = rows.find(isLinked);
    if (first && !rows.includes(picked)) list.scrollTop = first.element.offsetTop - list.clientHeight / 4;
  }
  const instructions = picked.account ? [picked] : data.code.filter((row) => row.account && isLinked(row));
  byId("account").textContent = instructions.map((row) => row.account).join("\n") || "No instruction stands for this.";
  const classes = instructions.find((row) => row.classes.length > 0)?.classes ?? [];
  foci = new Map(classes);
  if (classes.length > 0) draw(classes.at(-1)[0]);
}

// The e-graph, from left to right: a box for each class, with a line for each node. A class reads only lower numbers.

const MAX_CLASSES = 40;
const MAX_LABEL = 36;
const [LINE, LETTER, PADDING, GAP] = [17, 7.3, 6, 56];

// For each graph, the class to start from. Without one, the drawing starts from the roots.
let foci = new Map();

function nearest(graph, starts) {
  const found = new Set(starts.slice(0, MAX_CLASSES / 4));
  for (const number of found) {
    const { nodes, choice } = graph.classes[number];
    for (const child of [nodes[choice] ?? [], nodes].flat().flatMap((node) => node.children)) {
      if (found.size < MAX_CLASSES) found.add(child);
    }
  }
  return [...found].sort((a, b) => b - a);
}

function layOut(graph, numbers) {
  const boxes = new Map(numbers.map((number) => [number, { number, layer: 0, ...graph.classes[number] }]));
  const layers = [];
  const short = (text) => (text.length > MAX_LABEL ? text.slice(0, MAX_LABEL - 1) + "…" : text);
  const label = (node) => `${short(node.op)} (${node.children.join(", ")}) cost ${node.cost}`.replace(" ()", "");
  for (const box of boxes.values()) {
    const children = box.nodes.flatMap((node) => node.children).map((child) => boxes.get(child));
    children.filter(Boolean).forEach((child) => (child.layer = Math.max(child.layer, box.layer + 1)));
    box.isCut = children.includes(undefined);
    box.lines = [`${box.number}: ${box.type ?? "effect"}`, ...box.nodes.map(label)];
    (layers[box.layer] ??= []).push(box);
  }
  let [x, height] = [2 * PADDING, 0];
  for (const layer of layers) {
    const width = LETTER * Math.max(...layer.flatMap((box) => box.lines.map((line) => line.length))) + 2 * PADDING;
    let y = 2 * PADDING;
    for (const box of layer) {
      Object.assign(box, { x, y, width, height: LINE * box.lines.length + PADDING });
      y += box.height + LINE;
    }
    [x, height] = [x + width + GAP, Math.max(height, y)];
  }
  return { boxes, width: x, height };
}

function draw(index) {
  const graph = data.graphs[index];
  const focus = foci.get(index);
  const { boxes, width, height } = layOut(graph, nearest(graph, focus === undefined ? graph.roots : [focus]));
  const drawing = byId("drawing");
  drawing.replaceChildren();
  drawing.setAttribute("width", width);
  drawing.setAttribute("height", height);
  const edges = add(drawing, "g");
  for (const box of boxes.values()) {
    const group = add(drawing, "g", { class: `class${box.number === focus ? " focus" : ""}${box.isCut ? " cut" : ""}` });
    group.onclick = () => {
      foci.set(index, box.number === focus ? undefined : box.number);
      draw(index);
    };
    drawClass(box, boxes, group, edges);
  }
  byId("graphs").selectedIndex = index;
  byId("extent").textContent = `${boxes.size} of ${graph.classes.length} classes. Click one to start from it.`;
  byId("canvas").scrollTo(0, 0);
}

function drawClass(box, boxes, group, edges) {
  add(group, "rect", { x: box.x, y: box.y, width: box.width, height: box.height, rx: 4 });
  add(group, "text", { x: box.x + PADDING, y: box.y + LINE - 2 }, box.lines[0]);
  box.nodes.forEach((node, at) => {
    const [x, y] = [box.x + box.width, box.y + LINE * (at + 2) - 6];
    const kind = at === box.choice ? "node chosen" : "node";
    const label = add(group, "text", { x: box.x + PADDING, y: y + 4, class: kind }, box.lines[at + 1]);
    add(label, "title", {}, node.op);
    for (const child of node.children.map((number) => boxes.get(number)).filter(Boolean)) {
      const [toX, toY] = [child.x, child.y + LINE / 2 + 2];
      add(edges, "path", { class: kind, d: `M${x},${y} C${x + GAP / 2},${y} ${toX - GAP / 2},${toY} ${toX},${toY}` });
    }
  });
}

document.title = byId("title").textContent = data.title;
byId("account").textContent = data.remarks || "Click a line to see what it became, or an instruction to see why.";
addColumn(byId("source"), "source", data.source);
for (const { name, rows } of data.stages) {
  const section = addColumn(byId("stages"), name, rows);
  const label = add(byId("toggles"), "label");
  add(label, "input", { type: "checkbox", checked: "" }).onchange = (event) => (section.hidden = !event.target.checked);
  label.append(name);
}
addColumn(byId("code"), "instructions", data.code);
data.graphs.forEach((graph) => add(byId("graphs"), "option", {}, graph.name));
byId("graphs").onchange = (event) => draw(event.target.selectedIndex);
if (data.graphs.length > 0) draw(0);
