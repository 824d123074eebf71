"use strict";
const search = document.getElementById("search");
const rows = [...document.querySelectorAll("#listing tbody tr")].map((row) => [row, row.textContent.toLowerCase()]);
search.oninput = () => {
  const terms = search.value.toLowerCase().split(/\s+/);
  for (const [row, text] of rows) row.hidden = !terms.every((term) => text.includes(term));
  document.getElementById("shown").textContent = rows.filter(([row]) => !row.hidden).length;
};
search.oninput();
