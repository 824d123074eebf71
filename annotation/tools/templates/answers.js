"use strict";

const needsEvidence = (label) => label === "SUPPORTS" || label === "REFUTES";

/** One annotator's answers to one batch. Each claim has its own storage key, so two tabs cannot erase each other. */
class Answers {
  constructor(batch, annotator) {
    this.batch = batch;
    this.annotator = annotator;
    this.prefix = `fever-gem/${batch.id}/${encodeURIComponent(annotator.toLowerCase())}/`;
    this.unstored = new Map(); // what the browser refused to keep
    this.history = [];
  }

  read(key) {
    if (this.unstored.has(key)) return this.unstored.get(key);
    try {
      return localStorage.getItem(this.prefix + key);
    } catch {
      return null;
    }
  }

  write(key, text) {
    try {
      localStorage.setItem(this.prefix + key, text);
      this.unstored.delete(key);
    } catch {
      this.unstored.set(key, text);
    }
  }

  get(index) {
    return { label: null, evidence: [], note: "", ...JSON.parse(this.read(this.batch.claims[index].id)) };
  }

  change(index, changes) {
    this.write(this.batch.claims[index].id, JSON.stringify({ ...this.get(index), ...changes }));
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

  asFile() {
    return this.batch.claims
      .map((claim, index) => ({ claim_id: claim.id, annotator: this.annotator, ...this.get(index) }))
      .filter((row) => row.label)
      .map((row) => JSON.stringify({ ...row, evidence: needsEvidence(row.label) ? row.evidence : [] }) + "\n")
      .join("");
  }

  /** Take this annotator's answers from a saved file, for the claims that have no label here. Answers how many. */
  merge(text) {
    const rows = text.split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
    let taken = 0;
    for (const { claim_id, annotator, label, evidence, note } of rows) {
      const index = this.batch.claims.findIndex((claim) => claim.id === claim_id);
      const own = String(annotator).toLowerCase() === this.annotator.toLowerCase();
      if (index < 0 || !own || !label || this.get(index).label || !evidence.every(Array.isArray)) continue;
      this.decide(index, { label, evidence, note: note ?? "" });
      taken += 1;
    }
    return taken;
  }
}
