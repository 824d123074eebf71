// Showing a claim, and what an annotator can do with it.
const labelButtons = [...document.querySelectorAll("#actions [data-label]")];
const DOUBLE_CLICK = 400; // ms after a click on a label in which another cannot be meant for the next claim
const store = new Store();
let answers; // unset until someone has said who they are
let at = 0;

const same = ([page, line], other) => page === other[0] && line === other[1];
const labelled = () => batch.claims.filter((_, index) => answers.get(index).label).length;

function say(message, warning = false) {
  const lost = store.unstored.size > 0;
  $("status").textContent = lost ? `This browser is not keeping your work: save before you close it. ${message}` : message;
  $("status").className = warning || lost ? "warning" : "";
}

function inClaim() {
  const common = new Set(["that", "with", "from", "which", "were", "have", "been", "their"]);
  const wanted = new Set(wordsOf(batch.claims[at].text).filter((word) => word.length > 3 && !common.has(word)));
  return (word) => wanted.has(word);
}

function drawMarks() {
  const { evidence } = answers.get(at);
  for (const button of document.querySelectorAll(".sentence")) {
    button.setAttribute("aria-pressed", evidence.some((reference) => same(reference, button.reference)));
  }
}

function drawSearch() {
  const { candidates } = batch.claims[at];
  drawArticles(candidates.map(([page]) => page), inClaim());
  drawMarks();
  // A long document opens at the likeliest evidence.
  const best = !$("search").value && [...$("articles").querySelectorAll(".sentence")].find(({ reference }) => same(reference, candidates[0]));
  const middle = $("articles").clientHeight / 2;
  $("articles").scrollTop = best && best.offsetTop > 2 * middle - best.offsetHeight ? best.offsetTop - middle : 0;
}

function drawProgress() {
  const [done, { unsaved }] = [labelled(), answers];
  $("progress").textContent = `Claim ${at + 1} of ${batch.claims.length} · ${done} labelled${unsaved ? " · not yet saved to a file" : ""}`;
  $("save").className = unsaved && done === batch.claims.length ? "due" : "";
}

/** All that follows from the stored answers, which another tab may have changed. */
function drawState() {
  const { label, evidence, note } = answers.get(at);
  const { candidates } = batch.claims[at];
  const others = evidence.filter((reference) => !candidates.some((candidate) => same(candidate, reference)));
  const [isWanted, listed] = [inClaim(), JSON.stringify([at, others])];
  if ($("candidates").listed !== listed) { // drawing them again would take the focus from one
    $("candidates").listed = listed;
    $("candidates").replaceChildren(
      ...others.map((reference) => sentenceButton(reference, "+", isWanted, true)),
      ...candidates.map((reference, index) => sentenceButton(reference, String((index + 1) % 10), isWanted, true)),
    );
  }
  if ($("note").value !== note) $("note").value = note;
  for (const button of labelButtons) button.setAttribute("aria-pressed", button.dataset.label === label);
  [...$("strip").children].forEach((button, index) => {
    button.dataset.label = answers.get(index).label ?? "";
    button.className = index === at ? "current" : "";
  });
  drawMarks();
  drawProgress();
}

function show(index, message = "") {
  at = (index + batch.claims.length) % batch.claims.length;
  answers.write("at", at);
  $("claim").textContent = batch.claims[at].text;
  $("search").value = "";
  $("typed").reset();
  drawSearch();
  drawState();
  $("candidates").scrollTop = 0;
  window.scrollTo(0, 0);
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

/** Mark a candidate, and bring it into view. */
function toggleCandidate(index) {
  const reference = batch.claims[at].candidates[index];
  if (!reference) return;
  toggle(reference);
  [...$("candidates").children].find((button) => same(button.reference, reference)).scrollIntoView({ block: "nearest" });
}

/** Mark the page and line that have been typed, if any. False, with a message, if they cannot be used. */
function addTyped() {
  const [page, line] = [$("page").value.trim(), $("line").value.trim()];
  if (!page && !line) return true;
  try {
    const reference = typedReference(page, line);
    if (!answers.get(at).evidence.some((other) => same(other, reference))) toggle(reference);
  } catch (error) {
    say(error.message, true);
    return false;
  }
  $("typed").reset();
  $("candidates").scrollTop = 0;
  return true;
}

/** An action that would lose typed evidence takes it first, or waits until it is put right. */
const keepingTyped = (act) => () => addTyped() && act();

function giveLabel(label) {
  if (needsEvidence(label) && !answers.get(at).evidence.length) {
    say(`${label} needs evidence. Mark at least one sentence, then give the label again.`, true);
    return false;
  }
  answers.decide(at, { label });
  const order = batch.claims.map((_, step) => (at + step) % batch.claims.length);
  const next = order.find((index) => !answers.get(index).label);
  if (next === undefined) show(at, "Every claim has a label. Press Save labels, and send back the file.");
  else show(next, `Claim ${at + 1}: ${label}.`);
  return true;
}

function clickLabel(event) {
  const busy = (value) => labelButtons.forEach((button) => button.setAttribute("aria-disabled", value));
  if (event.detail > 1 || event.currentTarget.getAttribute("aria-disabled") === "true") return;
  if (!addTyped() || !giveLabel(event.currentTarget.dataset.label)) return;
  busy(true);
  setTimeout(() => busy(false), DOUBLE_CLICK);
}

function clear() {
  answers.decide(at, { label: null, evidence: [] });
  show(at, "This claim has no label now.");
}

function undo() {
  const index = answers.undo();
  if (index === undefined) say("Nothing to undo.");
  else show(index, "Undone.");
}

function save() {
  const text = answers.save();
  if (!text) return say("Nothing is labelled yet.", true);
  const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  element("a", { href, download: `${batch.name}-${answers.annotator.replace(/[^\p{L}\p{N}+]+/gu, "-")}.jsonl` }).click();
  drawProgress();
  say(`Saved ${labelled()} of ${batch.claims.length} labels to your downloads.`);
}

function sayMerged({ taken, same, older, otherBatch, others, undated }) {
  const lines = [
    taken && `Took ${counted(taken, "answer")} from the file.`,
    same && `Already here: ${same}.`,
    older && `Kept ${counted(older, "later answer")} from this browser.`,
    undated.length && `Kept ${counted(undated.length, "answer")} from this browser.`,
    others.size && `The file has answers by ${[...others].join(", ")}, and you are ${answers.annotator}. To open those, press your name and give that one.`,
    otherBatch && `The file has answers to ${counted(otherBatch, "claim")} of another batch than ${batch.name}. Open it on that batch's page.`,
  ];
  say(lines.filter(Boolean).join(" "), Boolean(others.size || otherBatch));
}

async function load() {
  const [file] = $("file").files;
  if (!file) return;
  let result;
  try {
    result = answers.merge(await file.text());
  } catch {
    return say(`${file.name} is not a file that this page saved.`, true);
  } finally {
    $("file").value = "";
  }
  const question = `The file does not say when its answers were given. Let it replace ${counted(result.undated.length, "different answer")} in this browser?`;
  if (result.undated.length && confirm(question)) result.undated.splice(0).forEach((answer) => (answers.take(answer), (result.taken += 1)));
  show(at);
  sayMerged(result);
}
