"use strict";
// Filters the breaks. Each lists its checkers' mistakes in the order of the checker filter's options.
const filters = Object.fromEntries([...document.querySelectorAll("[data-filter]")].map((list) => [list.dataset.filter, list]));
const breaks = [...document.querySelectorAll(".break")];

function matches({ dataset }) {
  const checker = filters.checker?.selectedIndex; // 0 is "All"
  const mistakes = dataset.mistakes.split(",").filter((mistake, index) => mistake && (!checker || index === checker - 1));
  return (
    mistakes.some((mistake) => ["", mistake].includes(filters.mistake.value)) &&
    ["kind", "label", "status"].every((name) => !filters[name]?.value || filters[name].value === dataset[name])
  );
}

function update() {
  for (const row of breaks) row.hidden = !matches(row);
  document.getElementById("shown").textContent = breaks.filter((row) => !row.hidden).length.toLocaleString("en");
}

for (const list of Object.values(filters)) list.addEventListener("input", update);
for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => {
    const wanted = new URLSearchParams(link.dataset.show);
    for (const [name, list] of Object.entries(filters)) list.value = wanted.get(name) ?? "";
    update();
  });
}
addEventListener("pageshow", update); // by then the browser has put back what was chosen before a reload
