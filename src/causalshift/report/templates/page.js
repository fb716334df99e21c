"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const chooser = document.getElementById("chooser");

function choose(address) {
  const article = /^#v\d+$/.test(address) && document.querySelector(address);
  if (!article) return null;
  document.querySelector(".chosen")?.classList.remove("chosen");
  article.classList.add("chosen");
  chooser.value = address;
  return article;
}

function trace(graph, node) {
  graph.classList.toggle("tracing", Boolean(node));
  const address = node?.getAttribute("href");
  const neighbours = new Set([address]);
  for (const edge of all("[data-joins]", graph)) {
    const ends = edge.dataset.joins.split(" ");
    if (edge.classList.toggle("traced", ends.includes(address))) {
      ends.forEach((end) => neighbours.add(end));
    }
  }
  for (const each of all("a", graph)) {
    each.classList.toggle("traced", neighbours.has(each.getAttribute("href")));
  }
}

function numberIn(text) {
  const value = Number(text.replace(/[,%]/g, "").replace(/−/g, "-").replace("∞", "Infinity"));
  return Number.isNaN(value) ? -Infinity : value;
}

function sortBy(heading) {
  const numeric = getComputedStyle(heading).textAlign === "right";
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  all("th", heading.parentElement).forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = numeric
    ? (a, b) => numberIn(a) - numberIn(b) || 0
    : new Intl.Collator("en", { numeric: true }).compare;
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent.trim(), row]);
  rows.sort(([a], [b]) => (descending ? compare(b, a) : compare(a, b)));
  body.replaceChildren(...rows.map(([, row]) => row));
}

function filter(box) {
  const terms = box.value.toLowerCase().split(/\s+/);
  for (const row of all(`table.${box.dataset.filters} tbody tr`)) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !terms.every((term) => text.includes(term));
  }
}

const graph = document.querySelector("#graph svg");
for (const event of ["pointerover", "focusin"]) {
  graph.addEventListener(event, ({ target }) => trace(graph, target.closest("a")));
}
for (const event of ["pointerleave", "focusout"]) {
  graph.addEventListener(event, () => trace(graph, null));
}
all(".sortable th").forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
all("[data-filters]").forEach((box) => box.addEventListener("input", () => filter(box)));
chooser.addEventListener("change", () => choose(chooser.value));
// Shown before the browser follows the link, so that there is something to scroll to.
addEventListener("click", ({ target }) => choose(target.closest("a")?.getAttribute("href")));
addEventListener("hashchange", () => choose(location.hash)?.scrollIntoView());
document.body.classList.add("live");
choose(chooser.value);
choose(location.hash)?.scrollIntoView();
