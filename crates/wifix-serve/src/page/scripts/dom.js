// Making and updating elements. Names reach the page only as text nodes, never as markup.

/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** An input or a select. @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {(Node | string)[]} children */
export function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, `${value}`);
  }
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Text that has not changed is left alone, so that it stays selected. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();

/**
 * Gives `parent` a child for each item, and keeps the child of an item that it had before.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {{ key: (item: T) => string, make: (item: T) => Element, update?: (child: Element, item: T) => void }} how
 */
export function sync(parent, items, { key, make, update }) {
  const wanted = new Map(items.map((item) => [key(item), item]));
  const old = new Map([...parent.children].map((child) => [keys.get(child) ?? "", child]));
  for (const [name, child] of old) if (!wanted.has(name)) child.remove();
  let next = parent.firstElementChild;
  for (const [name, item] of wanted) {
    const child = old.get(name) ?? make(item);
    keys.set(child, name);
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
    update?.(child, item);
  }
}

/**
 * Fills a table's rows. Each cell is its class and its text.
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {{ key: (item: T) => string, cells: (item: T) => string[][], link?: (item: T) => Element }} how
 *   `link` makes the element that holds the first cell's text.
 */
export function showRows(id, items, { key, cells, link }) {
  byId(id).hidden = items.length === 0;
  sync(/** @type {HTMLTableElement} */ (byId(id)).tBodies[0], items, {
    key,
    make: (item) =>
      html("tr", {}, ...cells(item).map((_, column) => html("td", {}, ...(link && !column ? [link(item)] : [])))),
    update(row, item) {
      for (const [column, [kind, text]] of cells(item).entries()) {
        const cell = fill(row.children[column], { class: kind });
        setText(cell.firstElementChild ?? cell, text);
      }
    },
  });
}

/** Large figures, each as its name, its value and its class. @param {string} id @param {string[][]} tiles */
export function showTiles(id, tiles) {
  sync(byId(id), tiles, {
    key: (tile) => tile.join(),
    make: ([name, value, kind = ""]) => html("div", {}, html("dt", {}, name), html("dd", { class: kind }, value)),
  });
}

/** The options of a select or a datalist, each as its value and its text. @param {string} id @param {string[][]} options */
export function showOptions(id, options) {
  sync(byId(id), options, {
    key: ([value]) => value,
    make: ([value]) => html("option", { value }),
    update: (option, [value, text = value]) => setText(option, text),
  });
}

const MESSAGE_MS = 8000;
let messageTimer = 0;

/**
 * A handler that shows why its action failed.
 * @param {() => unknown} action
 */
export const attempt = (action) => async (/** @type {Event | undefined} */ event) => {
  event?.preventDefault();
  const message = byId("message");
  message.hidden = true;
  clearTimeout(messageTimer);
  try {
    await action();
  } catch (error) {
    const isUnanswered = error instanceof TypeError || error instanceof DOMException;
    message.textContent = isUnanswered ? "No answer from the service." : /** @type {Error} */ (error).message;
    message.hidden = false;
    messageTimer = setTimeout(() => fill(message, { hidden: "" }), MESSAGE_MS);
  }
};
