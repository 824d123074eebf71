// Signing in, the keyboard, and which button does what.
const NAMES = "fever-gem/names";
const knownNames = () => store.read(NAMES) ?? [];
const signedIn = []; // everyone who has worked in this tab

function start(name) {
  answers = new Answers(batch, name, store);
  signedIn.push(answers);
  store.write(NAMES, [name, ...knownNames().filter((other) => normalName(other) !== normalName(name))]);
  $("who").textContent = name;
  $("welcome").close();
  document.body.classList.add("working");
  document.activeElement.blur();
  show(Number(answers.read("at") ?? 0));
}

/** Nobody's answers are in view, and nobody is taken to be back, until a name is given. */
function welcome() {
  answers = undefined;
  document.body.classList.remove("working");
  for (const id of ["who", "progress", "status", "candidates", "articles"]) $(id).replaceChildren();
  for (const button of labelButtons) button.setAttribute("aria-pressed", false);
  for (const button of $("strip").children) button.dataset.label = "";
  $("note").value = $("candidates").listed = "";
  const begun = knownNames().filter((name) => new Answers(batch, name, store).read("at") !== null);
  $("returning").replaceChildren(...begun.map((name) => element("button", { type: "button", onclick: () => start(name) }, `Go on as ${name}`)));
  $("names").replaceChildren(...knownNames().map((value) => element("option", { value })));
  $("signing").reset();
  if (!$("welcome").open) $("welcome").showModal();
}

const keys = {
  arrowleft: keepingTyped(() => show(at - 1)),
  arrowright: keepingTyped(() => show(at + 1)),
  u: keepingTyped(undo),
  c: clear,
  "/": () => $("search").focus(),
  e: () => $("page").focus(),
  m: () => $("note").focus(),
  "?": () => $("guide").showModal(),
  escape: () => $("search").value && (($("search").value = ""), drawSearch()),
  ...Object.fromEntries(labelButtons.map(({ dataset }) => [dataset.key, keepingTyped(() => giveLabel(dataset.label))])),
  ...Object.fromEntries([..."1234567890"].map((digit, index) => [digit, () => toggleCandidate(index)])),
};

/** The character typed, if it is a shortcut. Otherwise the key's position, for AZERTY's digits and other alphabets. */
function shortcut({ key, code, shiftKey }) {
  if (key.toLowerCase() in keys) return key.toLowerCase();
  if (/^Digit\d$/.test(code)) return code.at(-1);
  if (code === "Slash") return shiftKey ? "?" : "/";
  return /^Key[A-Z]$/.test(code) && /^[^\p{Script=Latin}\p{P}]+$/u.test(key) ? code.at(-1).toLowerCase() : "";
}

document.addEventListener("keydown", (event) => {
  if (!answers || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement) {
    if (event.isComposing) return;
    if (event.key === "Escape" && event.target === $("search")) keys.escape();
    if (event.key === "Escape" || (event.key === "Enter" && !event.target.form)) event.target.blur();
    return;
  }
  const act = keys[shortcut(event)];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) act(); // a held key must not label claims unseen
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.reference && event.detail < 2) toggle(button.reference); // a double click would mark and unmark
  if (event.target.closest("#more, summary")) drawMarks(); // more sentences have been drawn
  if (event.detail) event.target.closest("button, summary")?.blur(); // or Space would press it again on the next claim
});
for (const change of ["storage", "focus"]) window.addEventListener(change, () => answers && drawState());
window.addEventListener("beforeunload", (event) => {
  if ((answers && !addTyped()) || (store.unstored.size && signedIn.some(({ unsaved }) => unsaved))) event.preventDefault();
});

for (const button of labelButtons) button.onclick = clickLabel;
Object.entries({
  back: keys.arrowleft, skip: keys.arrowright, undo: keys.u, clear, help: keys["?"],
  save: keepingTyped(save), who: keepingTyped(welcome), load: keepingTyped(() => $("file").click()),
}).forEach(([id, act]) => ($(id).onclick = act));
// In a narrow window the claim stays on top, and must not hide what is scrolled into view.
new ResizeObserver(() => (document.documentElement.style.scrollPaddingTop = `${$("question").offsetHeight}px`)).observe($("question"));
$("file").onchange = load;
$("typed").onsubmit = (event) => (event.preventDefault(), addTyped() && document.activeElement.blur());
$("note").oninput = () => (answers.change(at, { note: $("note").value }), drawProgress());
$("search").oninput = drawSearch;
$("signing").onsubmit = (event) => {
  event.preventDefault();
  start([$("name").value, $("partner")?.value ?? ""].map((name) => name.trim()).filter(Boolean).join(" + "));
};
$("welcome").oncancel = (event) => event.preventDefault();
$("welcome").onclose = () => answers || welcome();
$("titles").append(...[...articles.values()].map(({ title, file }) => element("option", { value: file || title }, file && title)));
$("strip").append(...batch.claims.map((_, index) => element("button", { title: `Claim ${index + 1}`, tabIndex: -1, onclick: keepingTyped(() => show(index)) })));
welcome();
