"use strict";

const LABELS = ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO", "LANGUAGE ERROR"];
const needsEvidence = (label) => label === "SUPPORTS" || label === "REFUTES";

/** One spelling for a person, or for several in any order. `normal_name` in names.py does the same. */
function normalName(name) {
  const folded = name.normalize("NFKC").toUpperCase().toLowerCase().replace(/\s+/g, " ").trim().replace(/\.+$/, "");
  return folded.split(" + ").sort().join(" + ");
}

/** The browser's storage, which may be switched off or full. What it refuses lasts only until the tab is closed. */
class Store {
  constructor(storage = () => localStorage) {
    this.storage = storage;
    this.unstored = new Map();
  }

  read(key) {
    try {
      return JSON.parse(this.unstored.get(key) ?? this.storage().getItem(key));
    } catch {
      return null;
    }
  }

  write(key, value) {
    try {
      this.storage().setItem(key, JSON.stringify(value));
      this.unstored.delete(key);
    } catch {
      this.unstored.set(key, JSON.stringify(value));
    }
  }
}

// `time` is when the label, or its evidence or note, last changed; with no label, it is when one was withdrawn.
// `edited` is when anything last changed, so it also orders the notes and marks on a claim with no label.
const NO_ANSWER = { label: null, evidence: [], note: "", time: null, edited: null };
const instant = (time) => Date.parse(time ?? "") || 0;
const isReference = (item) => Array.isArray(item) && typeof item[0] === "string" && Number.isInteger(item[1]);
const said = ({ label, evidence, note }) => JSON.stringify([label, label && !needsEvidence(label) ? [] : evidence, note]);

/** A saved row as an answer, or null if this page cannot have written it. */
function answerOf(row) {
  const { label = null, note = "", time = null, edited = time } = row;
  const evidence = (label ? row.evidence : row.marked) ?? [];
  const sound = (label === null || LABELS.includes(label)) && Array.isArray(evidence) && evidence.every(isReference);
  return sound && typeof note === "string" ? { label, evidence, note, time, edited } : null;
}

/** One annotator's answers to one batch. Each claim has its own storage key, so two tabs cannot erase each other. */
class Answers {
  constructor(batch, annotator, store, clock = Date.now) {
    Object.assign(this, { batch, annotator, store, clock, history: [] });
    this.prefix = `fever-gem/${batch.id}/${encodeURIComponent(normalName(annotator))}/`;
  }

  read(key) {
    return this.store.read(this.prefix + key);
  }

  write(key, value) {
    this.store.write(this.prefix + key, value);
  }

  get(index) {
    return { ...NO_ANSWER, ...this.read(this.batch.claims[index].id) };
  }

  /** A change is dated after the one before it, even if this computer's clock is behind the last one's. */
  change(index, changes) {
    const [{ id }, before] = [this.batch.claims[index], this.get(index)];
    const edited = new Date(Math.max(this.clock(), instant(before.edited) + 1)).toISOString();
    const after = { ...before, ...changes, edited };
    if (after.label) after.time = edited; // even the same label again, which may be meant to undo one given elsewhere
    // A label that never reached a file has nothing to withdraw, and must not undo one that was given elsewhere.
    if (before.label && !after.label) after.time = this.read(`filed/${id}`) ? edited : null;
    this.write(id, after);
  }

  /** A change that `undo` can take back. Notes are typed, so they are left as they are. */
  decide(index, changes) {
    const { label, evidence } = this.get(index);
    this.history.push([index, { label, evidence }]);
    this.change(index, changes);
  }

  undo() {
    const [index, before] = this.history.pop() ?? [];
    if (before) this.change(index, before);
    return index;
  }

  /** A row for each label, each withdrawal, and each claim that has only a note or marks so far. */
  asFile() {
    const second = this.batch.sentOut ? { sent_out: this.batch.sentOut } : {};
    const rows = this.batch.claims.flatMap(({ id }, index) => {
      const { label, evidence, note, time, edited } = this.get(index);
      const row = { claim_id: id, annotator: this.annotator, label, evidence: needsEvidence(label) ? evidence : [], note, time, ...second };
      if (label) return [row];
      return time || note || evidence.length ? [{ ...row, withdrawn: Boolean(time), marked: evidence, edited }] : [];
    });
    return rows.map((row) => JSON.stringify(row) + "\n").join("");
  }

  get unsaved() {
    return this.asFile() !== (this.read("saved") ?? "");
  }

  /** The file's text, which from now on counts as sent. */
  save() {
    this.batch.claims.forEach(({ id }, index) => this.get(index).label && this.write(`filed/${id}`, true));
    this.write("saved", this.asFile());
    return this.asFile();
  }

  /** Take from a saved file each of this annotator's answers that is later than the one here, and count the rest.
   *  `undated` are answers with no time that differ from a label here; `take` accepts one of them. */
  merge(text) {
    const rows = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/).filter((line) => line.trim()).map((line) => JSON.parse(line));
    if (!rows.length || !rows.every((row) => row.claim_id && typeof row.annotator === "string" && answerOf(row))) throw new TypeError();
    const result = { taken: 0, same: 0, older: 0, otherBatch: 0, others: new Set(), undated: [] };
    for (const row of rows) {
      const index = this.batch.claims.findIndex(({ id }) => id === row.claim_id);
      if (normalName(row.annotator) !== normalName(this.annotator)) result.others.add(row.annotator);
      else if (index < 0) result.otherBatch += 1;
      else {
        const [theirs, ours] = [answerOf(row), this.get(index)];
        const lead = instant(theirs.time) - instant(ours.time) || instant(theirs.edited) - instant(ours.edited);
        if (theirs.label || theirs.time) this.write(`filed/${row.claim_id}`, true);
        if (theirs.label && !theirs.time && (ours.label || ours.time) && said(theirs) !== said(ours)) result.undated.push([index, theirs]);
        else if (lead > 0 || (theirs.label && !ours.label && !ours.time)) {
          this.write(row.claim_id, { ...theirs, note: theirs.note || (ours.label || ours.time ? "" : ours.note) });
          result[said(theirs) === said(ours) ? "same" : "taken"] += 1;
        } else result[said(theirs) === said(ours) ? "same" : "older"] += 1;
      }
    }
    this.history = []; // its steps led to answers that may have been replaced
    return result;
  }

  take([index, { label, evidence, note }]) {
    this.change(index, { label, evidence, note });
  }
}
