const $ = (id) => document.getElementById(id);
const batch = JSON.parse($("batch").textContent);
const articles = new Map(batch.articles.map(([id, title, lines]) => [id, { title, lines: new Map(lines) }]));
const labelButtons = [...document.querySelectorAll("#actions [data-label]")];
const MOST_FOUND = 150;
let answers;
let at = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
const same = ([page, line], other) => page === other[0] && line === other[1];
const labelled = () => batch.claims.filter((_, index) => answers.get(index).label).length;

function say(message, warning = false) {
  const lost = answers.unstored.size > 0;
  $("status").textContent = lost ? `This browser is not keeping your work: save before you close it. ${message}` : message;
  $("status").className = warning || lost ? "warning" : "";
}

function highlighted(text, isWanted) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((part, i) => (i % 2 && isWanted(plain(part)) ? element("mark", {}, part) : part));
}

function sentenceButton(reference, key, isWanted, withSource) {
  const [page, line] = reference;
  const article = articles.get(page);
  const text = article?.lines.get(line) ?? "(not in this file; it is checked when the labels are collected)";
  const source = withSource ? [element("span", { className: "source" }, `${article?.title ?? page} ${line}`)] : [];
  const body = element("span", {}, ...source, ...highlighted(text, isWanted));
  const button = element("button", { className: "sentence", onclick: () => toggle(reference) }, element("kbd", {}, key), body);
  button.reference = reference;
  return button;
}

function inClaim() {
  const common = new Set(["that", "with", "from", "which", "were", "have", "been", "their"]);
  const wanted = new Set(wordsOf(batch.claims[at].text).filter((word) => word.length > 3 && !common.has(word)));
  return (word) => wanted.has(word);
}

function drawArticles() {
  const terms = wordsOf($("search").value);
  const own = batch.claims[at].candidates.map(([page]) => page);
  const isWanted = terms.length ? (word) => terms.some((term) => word.includes(term)) : inClaim();
  const drawn = [];
  let room = terms.length ? MOST_FOUND : Infinity;
  for (const page of new Set(terms.length ? [...own, ...articles.keys()] : own)) {
    const { title, lines } = articles.get(page);
    const found = [...lines].filter(([, text]) => terms.every((term) => plain(`${title} ${text}`).includes(term)));
    if (!found.length || room <= 0) continue;
    room -= found.length;
    const buttons = found.map(([line]) => sentenceButton([page, line], String(line), isWanted, false));
    drawn.push(element("div", {}, element("h3", {}, title), ...buttons));
  }
  $("articles").className = terms.length ? "scroll searching" : "scroll";
  $("articles").replaceChildren(...(drawn.length ? drawn : [element("p", { className: "faint" }, "No sentence has these words.")]));
}

function drawState() {
  const { label, evidence } = answers.get(at);
  const { candidates } = batch.claims[at];
  const others = evidence.filter((reference) => !candidates.some((candidate) => same(candidate, reference)));
  const isWanted = inClaim();
  $("candidates").replaceChildren(
    ...others.map((reference) => sentenceButton(reference, "+", isWanted, true)),
    ...candidates.map((reference, place) => sentenceButton(reference, String((place + 1) % 10), isWanted, true)),
  );
  for (const button of document.querySelectorAll(".sentence")) {
    button.setAttribute("aria-pressed", evidence.some((reference) => same(reference, button.reference)));
  }
  for (const button of labelButtons) button.setAttribute("aria-pressed", button.dataset.label === label);
  [...$("strip").children].forEach((button, index) => {
    button.dataset.label = answers.get(index).label ?? "";
    button.className = index === at ? "current" : "";
  });
  const [done, unsaved] = [labelled(), answers.asFile() !== (answers.read("saved") ?? "")];
  $("progress").textContent = `Claim ${at + 1} of ${batch.claims.length} · ${done} labelled${unsaved ? " · not yet saved to a file" : ""}`;
  $("save").className = unsaved && done === batch.claims.length ? "due" : "";
}

function show(index, message = "") {
  at = (index + batch.claims.length) % batch.claims.length;
  answers.write("at", String(at));
  $("claim").textContent = batch.claims[at].text;
  $("note").value = answers.get(at).note;
  $("search").value = "";
  $("typed").reset();
  drawArticles();
  drawState();
  $("articles").scrollTop = $("candidates").scrollTop = 0;
  say(message);
}

function toggle(reference) {
  const { label, evidence } = answers.get(at);
  const rest = evidence.filter((other) => !same(other, reference));
  const changed = rest.length < evidence.length ? rest : [...evidence, reference];
  const unfounded = needsEvidence(label) && !changed.length;
  answers.decide(at, { evidence: changed, label: unfounded ? null : label });
  drawState();
  say(unfounded ? `${label} needs evidence, so this claim has no label now.` : `Evidence marked: ${changed.length}.`, unfounded);
}

function giveLabel(label) {
  if (needsEvidence(label) && !answers.get(at).evidence.length) {
    say(`${label} needs evidence. Mark at least one sentence, then give the label again.`, true);
    return;
  }
  answers.decide(at, { label });
  const order = batch.claims.map((_, step) => (at + step) % batch.claims.length);
  const next = order.find((index) => !answers.get(index).label);
  if (next === undefined) show(at, "Every claim has a label. Press Save labels, and send back the file.");
  else show(next, `Claim ${at + 1}: ${label}.`);
}

function undo() {
  const index = answers.undo();
  if (index === undefined) say("Nothing to undo.");
  else show(index, "Undone.");
}

function addTyped(event) {
  event.preventDefault();
  const [typed, line] = [$("page").value.trim(), Number($("line").value)];
  const names = [...articles].flatMap(([id, { title }]) => [[id, id], [title, id]]);
  const known = names.find(([name]) => name === typed) ?? names.find(([name]) => name.toLowerCase() === typed.toLowerCase());
  if (!typed || (known && !articles.get(known[1]).lines.has(line))) {
    say(`"${typed}" has no sentence at line ${line}.`, true);
    return;
  }
  const reference = [known?.[1] ?? typed, line];
  if (!answers.get(at).evidence.some((other) => same(other, reference))) toggle(reference);
  $("typed").reset();
  document.activeElement.blur();
}

function save() {
  const text = answers.asFile();
  if (!text) return say("Nothing is labelled yet.", true);
  const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  element("a", { href, download: `${batch.name}-${answers.annotator.replace(/[^\p{L}\p{N}+]+/gu, "-")}.jsonl` }).click();
  answers.write("saved", text);
  drawState();
  say(`Saved ${labelled()} of ${batch.claims.length} labels to your downloads.`);
}

async function load() {
  try {
    const taken = answers.merge(await $("file").files[0].text());
    show(at, `Took ${taken} labels by ${answers.annotator} from the file. Claims already labelled here are unchanged.`);
  } catch {
    say("That is not a file that this page saved.", true);
  }
  $("file").value = "";
}

/** Storage can be switched off, and the page must work without it. */
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const knownNames = () => stored(() => JSON.parse(localStorage.getItem("fever-gem/names"))) ?? [];

function start(name) {
  if (answers?.annotator !== name) answers = new Answers(batch, name);
  stored(() => sessionStorage.setItem(`fever-gem/${batch.id}`, name));
  stored(() => localStorage.setItem("fever-gem/names", JSON.stringify([...new Set([name, ...knownNames()])])));
  $("who").textContent = name;
  $("welcome").close();
  document.activeElement.blur();
  show(Number(answers.read("at") ?? 0));
}

function welcome() {
  $("names").replaceChildren(...knownNames().map((value) => element("option", { value })));
  $("name").value = "";
  $("welcome").showModal();
}

const keys = {
  arrowleft: () => show(at - 1),
  arrowright: () => show(at + 1),
  u: undo,
  "/": () => $("search").focus(),
  e: () => $("page").focus(),
  m: () => $("note").focus(),
  "?": () => $("guide").showModal(),
  ...Object.fromEntries(labelButtons.map((button) => [button.dataset.key, () => giveLabel(button.dataset.label)])),
};
for (let place = 0; place < 10; place += 1) {
  keys[(place + 1) % 10] = () => batch.claims[at].candidates[place] && toggle(batch.claims[at].candidates[place]);
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.target.form)) event.target.blur();
    return;
  }
  const act = keys[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) act(); // a held key must not label claims unseen
});
// A clicked button must not keep the focus, or Space would press it again on the next claim.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
window.addEventListener("storage", () => answers && drawState());
window.addEventListener("beforeunload", (event) => {
  if (answers?.unstored.size && answers.asFile() !== (answers.read("saved") ?? "")) event.preventDefault();
});

for (const button of labelButtons) button.onclick = keys[button.dataset.key];
Object.entries({ back: keys.arrowleft, skip: keys.arrowright, undo, save, help: keys["?"], who: welcome, load: () => $("file").click() })
  .forEach(([id, act]) => ($(id).onclick = act));
$("file").onchange = load;
$("typed").onsubmit = addTyped;
$("note").oninput = () => answers.change(at, { note: $("note").value });
$("note").onchange = drawState;
$("search").oninput = () => (drawArticles(), drawState());
$("welcome").querySelector("form").onsubmit = (event) => (event.preventDefault(), start($("name").value.trim()));
$("welcome").onclose = () => answers || welcome();
$("titles").append(...[...articles.values()].map(({ title }) => element("option", { value: title })));
$("strip").append(...batch.claims.map((_, index) => element("button", { title: `Claim ${index + 1}`, tabIndex: -1, onclick: () => show(index) })));

const returning = stored(() => sessionStorage.getItem(`fever-gem/${batch.id}`));
if (returning) start(returning);
else welcome();
