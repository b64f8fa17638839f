// An answer, from the elements that the server has read out of its Markdown.

import { fill, h } from "../lib/dom.js";

const TAGS = new Set("p h3 h4 blockquote hr pre code strong em del ul ol li table tr th td".split(" "));

/** @param {Piece} piece @returns {Child} */
function build(piece) {
  if (typeof piece === "string") return piece;
  const { tag, href, start, align } = piece;
  const children = piece.children.map(build);
  if (href && /^(https?|mailto):/.test(href)) {
    return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  if (!TAGS.has(tag)) return children;
  const node = fill(document.createElement(tag), children);
  if (node instanceof HTMLOListElement) node.start = start ?? 1;
  if (align) node.className = align;
  return tag === "table" ? h("div", { className: "wide", tabIndex: 0 }, node) : node;
}

/** @param {Piece[]} pieces */
export const markdown = (pieces) => h("div", "markdown", pieces.map(build));
