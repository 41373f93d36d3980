"use strict";
// Lists the mistakes and draws the planned pages. Text only ever enters the page as text nodes.

const PAGE_SIZE = 25;
const data = JSON.parse(document.getElementById("data").textContent);
const value = (position) => data.values[position];
const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");

function make(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function runLabel(run) {
  const [name, colour] = data.runs[run];
  return make(`span.name.${colour}`, name);
}

// Views

const DECIDERS = ["engine", "rule", "default"];

function drawBlock(position) {
  const [label, detail, by] = value(position);
  const style = DECIDERS.includes(by) ? by : "default";
  const lines = detail.split("; ").map((line) => make("small", line));
  return make(`div.block.by-${style}`, make("b", label), make("i", by), lines);
}

function drawRegion([name, blocks]) {
  const content = blocks.length ? blocks.map(drawBlock) : make("small", "empty");
  return make("div.region", make("span", name), make("div.blocks", content));
}

function drawTable(part) {
  const line = (cell, position) => make("tr", value(position).map((text) => make(cell, text)));
  const head = value(part.header).length && make("thead", line("th", part.header));
  const body = make("tbody", part.lines.map((position) => line("td", position)));
  return make("div.scroll", make("table.plain", head, body));
}

function drawPart(part) {
  let content;
  if (part.regions) content = make("div.drawing", part.regions.map(drawRegion));
  else if (part.lines) content = drawTable(part);
  else content = make("pre", value(part.body));
  return make("div.part", part.title && make("h4", part.title), content);
}

function foldedView(parts, title = "The whole row") {
  const details = make("details", make("summary", title));
  details.addEventListener("toggle", () => details.append(...parts.map(drawPart)), { once: true });
  return details;
}

const partsOf = (view) => value(view).map(value);

// Planned pages

function showPages() {
  const select = byId("page-row");
  for (const [id] of data.pages) select.add(new Option(id));
  const show = () => {
    const views = data.pages[select.selectedIndex][1].map(([run, view]) => [run, partsOf(view)]);
    // What comes before the drawing says what the row is, and is the same for every run.
    const at = views[0][1].findIndex((part) => part.regions);
    byId("page-about").replaceChildren(...views[0][1].slice(0, at).map(drawPart));
    const panels = views.map(([run, parts]) => {
      const drawing = drawPart({ ...parts[at], title: "" });
      const rest = foldedView(parts.slice(at + 1), "What was left out, and the labels");
      return make("div.panel", make("h3", runLabel(run)), drawing, rest);
    });
    byId("page-drawings").replaceChildren(...panels);
  };
  select.addEventListener("change", show);
  show();
}

// Mistakes

function readMistake([run, view, ...texts]) {
  const [id, kind, site, asked, chosen, right, why] = texts.map(value);
  return { run, view, id, kind, site, asked, chosen, right, why };
}

function drawMistake(mistake) {
  const field = (label, style, text) => text && make(style, make("dt", label), make("dd", text));
  return make(
    "li.panel",
    make(
      "p.about",
      make("span.kind", mistake.kind),
      data.runs.length > 1 && runLabel(mistake.run),
      mistake.site && make("span.site", mistake.site),
      make("code", mistake.id),
    ),
    make(
      "dl",
      field("Asked", "div.asked", mistake.asked),
      field("Chose", "div.chosen", mistake.chosen),
      field("Right", "div.right", mistake.right),
      field("Why", "div.why", mistake.why),
    ),
    mistake.view !== null && foldedView(partsOf(mistake.view)),
  );
}

// A menu of one field's values, with how many mistakes each would show under the other filters.
function makeFilter(field, mistakes) {
  const select = byId(field);
  const keys = [...new Set(mistakes.map((mistake) => mistake[field]))];
  if (field !== "run") keys.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const name = (key) => (field === "run" ? data.runs[key][0] : key || "(none)");
  select.add(new Option("All", ""));
  for (const key of keys) select.add(new Option("", name(key)));
  return {
    select,
    passes: (mistake) => select.selectedIndex < 1 || mistake[field] === keys[select.selectedIndex - 1],
    recount(others) {
      const counts = new Map();
      for (const { [field]: key } of others) counts.set(key, (counts.get(key) ?? 0) + 1);
      [...select.options].slice(1).forEach((option, at) => {
        option.text = `${name(keys[at])} (${count(counts.get(keys[at]) ?? 0)})`;
      });
    },
  };
}

function showMistakes() {
  const mistakes = data.mistakes.map(readMistake);
  const filters = ["run", "kind", "site"].filter(byId).map((name) => makeFilter(name, mistakes));
  const [list, more, search] = ["list", "more", "search"].map(byId);
  let matching = [];

  function showMore() {
    const shown = list.childElementCount;
    list.append(...matching.slice(shown, shown + PAGE_SIZE).map(drawMistake));
    more.hidden = list.childElementCount === matching.length;
    byId("count").textContent = `${count(matching.length)} of ${count(mistakes.length)} mistakes`;
  }

  function searched(mistake, words) {
    const { id, site, asked, chosen, right, why } = mistake;
    mistake.text ??= [id, site, asked, chosen, right, why].join("\n").toLowerCase();
    return words.every((word) => mistake.text.includes(word));
  }

  function refilter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? mistakes.filter((mistake) => searched(mistake, words)) : mistakes;
    const under = (some) => found.filter((mistake) => some.every((one) => one.passes(mistake)));
    for (const filter of filters) filter.recount(under(filters.filter((one) => one !== filter)));
    matching = under(filters);
    list.replaceChildren();
    showMore();
  }

  for (const { select } of filters) select.addEventListener("change", refilter);
  search.addEventListener("input", refilter);
  more.addEventListener("click", showMore);
  refilter();
}

// In a notebook's frame, following a link would load the notebook's own address.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    byId(link.getAttribute("href").slice(1)).scrollIntoView();
  });
}
if (data.pages.length) showPages();
if (data.mistakes.length) showMistakes();
