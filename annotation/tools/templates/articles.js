// The batch's articles, and how their sentences are drawn and searched.
const $ = (id) => document.getElementById(id);
const batch = JSON.parse($("batch").textContent);
const FOUND_AT_ONCE = 150;
const SHORT_ARTICLE = 60; // sentences; a longer one is drawn only when it is opened, or is the claim's first

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const articles = new Map(batch.articles.map(([id, title, file, sections]) => {
  const lines = sections.flatMap(([source, sentences]) => sentences.map(([line, text]) => [line, { line, text, source }]));
  return [id, { id, title, file, lines: new Map(lines) }];
}));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function highlighted(text, isWanted) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((part, i) => (i % 2 && isWanted(plain(part)) ? element("mark", {}, part) : part));
}

/** A sentence that can be marked. A candidate, which stands alone, also says where it is from. */
function sentenceButton(reference, key, isWanted, isCandidate) {
  const [page, line] = reference;
  const article = articles.get(page);
  const { text = "(not in this file; it is checked when the labels are collected)", source = "" } = article?.lines.get(line) ?? {};
  const body = element("span", {}, ...highlighted(text, isWanted));
  if (isCandidate) body.prepend(element("span", { className: "source" }, `${article?.title ?? page}:${line}`));
  if (isCandidate && source) body.append(" ", element("span", { className: "where" }, source));
  return element("button", { className: "sentence", reference }, element("kbd", {}, key), body);
}

function articleView(article, sentences, isWanted, open) {
  const view = element("details", { open }, element("summary", {}, article.title, " ", element("span", { className: "where" }, counted(sentences.length, "sentence"))));
  const fill = () => {
    if (view.children.length > 1) return;
    sentences.forEach(({ line, source }, index) => {
      if (source && source !== sentences[index - 1]?.source) view.append(element("p", { className: "where" }, source));
      view.append(sentenceButton([article.id, line], String(line), isWanted, false));
    });
  };
  if (open) fill();
  else view.firstChild.onclick = fill;
  return view;
}

/** The sentences that have every term, in them or in their title or source. Those of the `first` pages come first. */
function search(terms, first) {
  return [...new Set([...first, ...articles.keys()])].map((page) => articles.get(page)).flatMap((article) =>
    [...article.lines.values()]
      .filter((sentence) => {
        sentence.plain ??= plain(`${article.title} ${sentence.source} ${sentence.text}`);
        return terms.every((term) => sentence.plain.includes(term));
      })
      .map((sentence) => [article, sentence]));
}

/** The claim's own articles, or the first `limit` sentences that the search box finds. */
function drawArticles(own, isWanted, limit = FOUND_AT_ONCE) {
  const terms = wordsOf($("search").value);
  $("articles").classList.toggle("searching", terms.length > 0);
  if (!terms.length) {
    $("found").textContent = "";
    const whole = [...new Set(own)].map((page) => articles.get(page));
    $("articles").replaceChildren(...whole.map((article, index) => articleView(article, [...article.lines.values()], isWanted, !index || article.lines.size <= SHORT_ARTICLE)));
    return;
  }
  const found = search(terms, own);
  const shown = new Map();
  for (const [article, sentence] of found.slice(0, limit)) shown.set(article, [...(shown.get(article) ?? []), sentence]);
  const scope = `in the ${counted(articles.size, "article")} of this batch`;
  const isTerm = (word) => terms.some((term) => word.includes(term));
  $("found").textContent = found.length > limit ? `Showing ${limit} of ${found.length} sentences ${scope}.` : `Found ${counted(found.length, "sentence")} ${scope}.`;
  $("articles").replaceChildren(...[...shown].map(([article, sentences]) => articleView(article, sentences, isTerm, true)));
  if (found.length > limit) {
    const more = () => drawArticles(own, isWanted, limit + FOUND_AT_ONCE);
    $("articles").append(element("button", { id: "more", onclick: more }, `Show more (${found.length - limit} left)`));
  }
}

/** The reference for a page and line that were typed, by id, file or title. A fault is thrown as its message. */
function typedReference(typed, line) {
  if (!typed || !/^\d{1,9}$/.test(line)) throw new Error("Other evidence needs both a page and a line. Fill in both, or empty both.");
  const named = (fold) => [...articles.values()].filter(({ id, title, file }) => [id, title, file].map(fold).includes(fold(typed)));
  const meant = [named(String), named((name) => name.toLowerCase())].find((found) => found.length) ?? [];
  if (meant.length > 1) throw new Error(`Several documents are called "${typed}". Type its file, such as ${meant[0].file}.`);
  if (meant[0] && !meant[0].lines.has(Number(line))) throw new Error(`"${typed}" has no sentence at line ${line}.`);
  return [meant[0]?.id ?? typed, Number(line)];
}
