"use strict";
// Searches and filters the rows of #listing. Text inside .unsearched, such as a caption, is passed over.

// Letters whose stroke or ligature Unicode does not take apart.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

function fold(text) {
  return text
    .replace(/[\p{Quotation_Mark}`´ʹʻʼʾʿ′″]/gu, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Mark}\p{Format}]/gu, "")
    .replace(/\p{Dash}/gu, "-")
    .replace(/[^\0-\x7f]/g, (letter) => PLAIN[letter] ?? letter);
}

function searchedText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.matches(".unsearched")) return " ";
  const text = [...node.childNodes].map(searchedText).join("");
  return node.matches("mark, ins, del") ? text : ` ${text} `;
}

const search = document.getElementById("search");
const filters = [...document.querySelectorAll("select[data-filter]")];
const rows = [...document.querySelectorAll("#listing > tbody > tr, #listing .row")];
let texts; // of the rows, folded at the first search

function update() {
  const terms = fold(search.value).split(/\s+/).filter(Boolean);
  const chosen = filters.filter((filter) => filter.value);
  if (terms.length) texts ??= rows.map((row) => fold(searchedText(row)));
  let shown = 0;
  rows.forEach((row, index) => {
    const matches =
      chosen.every((filter) => row.dataset[filter.dataset.filter] === filter.value) &&
      terms.every((term) => texts[index].includes(term));
    if (row.hidden === matches) row.hidden = !matches;
    shown += matches;
  });
  document.getElementById("shown").textContent = shown.toLocaleString("en");
  document.getElementById("no-match")?.toggleAttribute("hidden", shown > 0 || !rows.length);
}

for (const control of [search, ...filters]) control.addEventListener("input", update);
// Such an element, as in data-show="label=disputed", sets the filters that it names and clears all else.
for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => {
    const wanted = new URLSearchParams(link.dataset.show);
    for (const filter of filters) filter.value = wanted.get(filter.dataset.filter) ?? "";
    search.value = "";
    update();
  });
}
addEventListener("pageshow", update); // by then the browser has put back what was typed before a reload
