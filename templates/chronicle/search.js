"use strict";

// Each page of the story has a script that adds its words to this.
const pages = [];

const MOST_SHOWN = 100;
const WORDS_AROUND = 18;
const LETTERS = { æ: "ae", œ: "oe", þ: "th", ð: "th", ø: "o", ł: "l", đ: "d", ƿ: "w" };

// Text without its case, accents or punctuation, with a space before each word.
function fold(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f'’]/g, "");
  return (" " + plain)
    .replace(/[æœþðøłđƿ]/g, (letter) => LETTERS[letter])
    .replace(/[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]/g, " $& ")
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ");
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function excerpt(text, wanted) {
  const words = text.split(" ");
  const isWanted = (word) => wanted.some((each) => fold(word).includes(each));
  const hit = Math.max(0, words.findIndex(isWanted));
  const [start, end] = [Math.max(0, hit - WORDS_AROUND), hit + WORDS_AROUND];
  const shown = words.slice(start, end).flatMap((word) => [
    isWanted(word) ? element("mark", "", word) : word,
    " ",
  ]);
  return element("p", "", start ? "… " : "", ...shown, end < words.length ? "…" : "");
}

function result(article, wanted) {
  const heading = [article.title, article.byline].filter(Boolean).join(" · ");
  const link = element("a", "panel result", element("span", "over", heading));
  link.append(excerpt(article.text, wanted));
  link.href = article.link;
  return link;
}

function search(articles, typed) {
  const wanted = fold(typed).match(/ \S+/g) || [];
  const hasAll = (article) => wanted.every((word) => article.folded.includes(word));
  const found = wanted.length ? articles.filter(hasAll) : [];
  const shown = found.slice(0, MOST_SHOWN);
  document.getElementById("found").replaceChildren(...shown.map((each) => result(each, wanted)));
  const cut = found.length > shown.length ? `, of which these are the latest ${MOST_SHOWN}` : "";
  const count = found.length ? `${found.length.toLocaleString()} found${cut}.` : "Nothing has those words.";
  document.getElementById("count").textContent = wanted.length ? count : "";
}

document.addEventListener("DOMContentLoaded", () => {
  const articles = pages.flatMap(({ file, title, articles }) =>
    articles.map(([id, byline, text]) => (
      { link: `${file}#${id}`, title, byline, text, folded: fold(`${byline} ${text}`) }
    )),
  ).reverse();
  const box = document.getElementById("words");
  box.addEventListener("input", () => {
    history.replaceState(null, "", `#${encodeURIComponent(box.value)}`);  // for the Back button
    search(articles, box.value);
  });
  box.value ||= decodeURIComponent(location.hash.slice(1));
  search(articles, box.value);
});
