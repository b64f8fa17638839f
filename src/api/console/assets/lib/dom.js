// Building elements. Every string becomes a text node, so nothing that a user wrote is ever parsed as HTML.

/**
 * h("p", { className: "muted" }, "text", node, [more]). A string for the properties is the class.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 */
export function h(tag, properties = "", ...children) {
  const node = document.createElement(tag);
  if (properties) Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  return fill(node, children);
}

/**
 * @template {Element} Parent
 * @param {Parent} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...flatten(children));
  return node;
}

/** @type {(child: Child) => (Node | string)[]} */
const flatten = (child) => (Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : []);

/** One of the elements of index.html. @param {string} id */
export const fixed = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The parts that hold anything, with a dot between them. @param {Child[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).flatMap((part, index) => (index ? [" · ", part] : [part]));

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  goals: "M4 3v7h12V3M10 10v7",
  conversations: "M3 4h14v10H9l-4 3v-3H3z",
  people: "M10 9.5a3 3 0 1 0 0-6 3 3 0 0 0 0 6zM4 17c0-3 2.5-4.5 6-4.5s6 1.5 6 4.5",
  schedules: "M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14zM10 6v4l3 2",
  memories: "M5 3h10v14l-5-3.5L5 17z",
  system: "M2 10h4l2-6 4 12 2-6h4",
  theme: "M16.5 12A7 7 0 0 1 8 3.5a7 7 0 1 0 8.5 8.5z",
  leave: "M8 4H4v12h4M8 10h9M14 7l3 3-3 3",
  back: "M12 4l-6 6 6 6",
  close: "M5 5l10 10M15 5L5 15",
  attach: "M10 4v12M4 10h12",
  file: "M10 3v10M6 9l4 4 4-4M4 17h12",
  rename: "M4 16l1-4 8-8 3 3-8 8zM11.5 5.5l3 3",
  met: "M5 10.5l3.5 3.5L15 6.5",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  return fill(svg, path);
}
