// Updating the page in place, so that focus and selections stay. Text enters only as text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typedById(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${type.name} #${id}`);
}

/** @param {string} id */
export function byId(id) {
  return typedById(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {Node} node */
function isSelected(node) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && selection.containsNode(node, true);
}

/**
 * Sets the text, unless the user is selecting it. Then the old text is marked as held.
 * A table's row is held as a whole, so that it never mixes two tasks.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  const differs = target.textContent !== text;
  const isHeld = differs && target.textContent !== "" && isSelected(target.closest("tr") ?? target);
  target.classList.toggle("held", isHeld);
  if (differs && !isHeld) target.textContent = text;
}

/**
 * Sets text that must never be out of date, even while it is selected.
 * @param {Element} target
 * @param {string} text
 */
export function forceText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @typedef {object} Row
 * @property {HTMLElement} root
 */

/**
 * A list of elements that follows a list of items.
 * @template Item
 * @template {Row & {show?: (item: Item) => void}} R
 */
export class KeyedList {
  /** @type {Map<string, R>} */
  #rows = new Map();
  #parent;
  #keyOf;
  #create;

  /**
   * @param {HTMLElement} parent
   * @param {(item: Item, index: number) => string} keyOf
   * @param {(item: Item) => R} create
   */
  constructor(parent, keyOf, create) {
    this.#parent = parent;
    this.#keyOf = keyOf;
    this.#create = create;
  }

  /** @param {Item[]} items */
  show(items) {
    /** @type {Map<string, R>} */
    const rows = new Map();
    items.forEach((item, index) => {
      const key = this.#keyOf(item, index);
      const row = this.#rows.get(key) ?? this.#create(item);
      row.root.classList.toggle("held", false);
      row.show?.(item);
      rows.set(key, row);
    });
    for (const [key, row] of this.#rows) {
      if (rows.has(key)) continue;
      if (isSelected(row.root)) rows.set(key, row);
      else row.root.remove();
      row.root.classList.toggle("held", true);
    }
    this.#rows = rows;
    this.#arrange([...rows.values()].map((row) => row.root));
  }

  /**
   * Moving an element ends its focus and selection, so the others move around one that has either.
   * @param {HTMLElement[]} wanted
   */
  #arrange(wanted) {
    /** @param {Element} node */
    const isPinned = (node) => node.contains(document.activeElement) || isSelected(node);
    let next = this.#parent.firstElementChild;
    for (const node of wanted) {
      if (node === next) next = node.nextElementSibling;
      else if (node.isConnected && isPinned(node)) next = node.nextElementSibling;
      else this.#parent.insertBefore(node, next);
    }
  }
}

/**
 * The body of a table whose rows are lists of texts.
 * @param {HTMLElement} body
 */
export function tableBody(body) {
  /** @param {{key: string, cells: string[]}} first */
  const create = (first) => {
    const cells = first.cells.map(() => element("td"));
    /** @param {typeof first} row */
    const show = (row) => {
      for (const [index, cell] of cells.entries()) setText(cell, row.cells[index]);
    };
    return { root: element("tr", {}, ...cells), show };
  };
  return new KeyedList(body, (row) => row.key, create);
}
