// The controls of one setting.
//
// A field is edited only while its controls differ from the value on which the edit began. Any
// other field follows the program, with the focus or without, and is never sent.

/** @import { Value } from "./types.js" */
/** @import { Editor, Part } from "./values.js" */

import { element, forceText } from "./dom.js";
import { setting } from "./format.js";

/**
 * @param {Part} part
 * @param {string} label
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
function createControl({ label: role, choices, isDecimal }, label) {
  const ariaLabel = `${label}: ${role}`;
  if (choices) return element("select", { ariaLabel }, ...choices.map(([value, text]) => new Option(text, value)));
  // Not `type="number"`, which drops or reinterprets separators by locale, and turns with the wheel.
  const inputMode = isDecimal ? "decimal" : "numeric";
  return element("input", { ariaLabel, inputMode, placeholder: role, autocomplete: "off" });
}

export class Field {
  #editor;
  #controls;
  #captions;
  #onEdit;
  /** The value on which the edit began, and the one that the program has now. */
  #base;
  #current;
  #error = element("p", { className: "alarm", role: "alert" });
  #hint = element("p", { className: "quiet" });
  #conflictText = element("span");
  #conflict = element("p", { className: "conflict warning", hidden: true, role: "alert" });

  /**
   * @param {string} key
   * @param {[string, Editor]} description
   * @param {Value} value
   * @param {() => void} onEdit
   */
  constructor(key, [label, editor], value, onEdit) {
    this.key = key;
    this.#editor = editor;
    this.#onEdit = onEdit;
    this.#base = value;
    this.#current = value;
    this.#controls = editor.parts.map((part) => createControl(part, label));
    this.#captions = editor.parts.map(({ caption }) =>
      caption ? element("span", { className: "quiet" }, caption) : null,
    );
    const lines = [element("div", { className: "parts" })];
    for (const [index, caption] of this.#captions.entries()) {
      if (caption) lines.push(element("div", { className: "parts" }, caption));
      lines[lines.length - 1].append(this.#controls[index]);
    }
    const children = [element("legend", {}, label), ...lines, this.#error, this.#conflict, this.#hint];
    this.root = element("fieldset", { className: "field", name: key }, ...children);
    this.#conflict.append(
      this.#conflictText,
      element("br"),
      this.#button("Use theirs", () => this.discard()),
      this.#button("Keep mine", () => this.rebase(this.#current)),
    );
    for (const type of ["input", "change"]) this.root.addEventListener(type, () => this.#edited());
    this.#write(value);
  }

  /**
   * @param {string} label
   * @param {() => void} action
   */
  #button(label, action) {
    const onclick = () => {
      action();
      this.#edited();
      this.focus();
    };
    return element("button", { type: "button", onclick }, label);
  }

  #edited() {
    forceText(this.#error, "");
    this.#refresh();
    this.#onEdit();
  }

  texts() {
    return this.#controls.map((control) => control.value);
  }

  /**
   * Whether the controls that matter show `value`.
   * @param {Value} value
   */
  #shows(value) {
    const [texts, wanted] = [this.texts(), this.#editor.write(value)];
    const uses = this.#editor.uses?.(texts);
    return texts.every((text, index) => uses?.[index] === false || text.trim() === wanted[index]);
  }

  isEdited() {
    return !this.#shows(this.#base);
  }

  /** Whether somebody else has changed the setting since the edit began. */
  hasConflict() {
    return this.isEdited() && JSON.stringify(this.#base) !== JSON.stringify(this.#current);
  }

  /** @param {Value} value */
  #write(value) {
    for (const [index, text] of this.#editor.write(value).entries()) {
      const control = this.#controls[index];
      if (control.value === text) continue;
      control.value = text;
      if (control instanceof HTMLSelectElement && control.value !== text) {
        // Such as a custom rejection policy, which only the program can set.
        control.add(element("option", { value: text, selected: true, disabled: true }, text));
      }
      // What is typed next replaces the new value, and does not join it.
      if (control instanceof HTMLInputElement && control === document.activeElement) control.select();
    }
    this.#refresh();
  }

  #refresh() {
    const uses = this.#editor.uses?.(this.texts());
    for (const [index, control] of this.#controls.entries()) {
      control.toggleAttribute("hidden", uses?.[index] === false);
      this.#captions[index]?.toggleAttribute("hidden", uses?.[index] === false);
    }
    this.root.classList.toggle("is-edited", this.isEdited());
    this.#conflict.hidden = !this.hasConflict();
    const [base, current] = [setting(this.#base), setting(this.#current)];
    forceText(
      this.#conflictText,
      this.hasConflict() ? `Changed from ${base} to ${current} while you were editing.` : "",
    );
  }

  /**
   * Takes the program's present value.
   * @param {Value} value
   */
  follow(value) {
    const hasChanged = JSON.stringify(value) !== JSON.stringify(this.#base);
    this.#current = value;
    if (hasChanged && (!this.isEdited() || this.#shows(value))) this.discard();
    this.#refresh();
  }

  /**
   * Keeps what is typed, as an edit of `value`.
   * @param {Value} value
   */
  rebase(value) {
    this.#base = value;
    this.#current = value;
    this.#refresh();
  }

  discard() {
    this.#base = this.#current;
    this.propose(this.#current);
  }

  /**
   * Fills the controls as if the operator had typed `value`.
   * @param {Value} value
   */
  propose(value) {
    forceText(this.#error, "");
    this.#write(value);
  }

  /** The value that is typed. If there is none, the field says why. */
  read() {
    try {
      return this.#editor.read(this.texts());
    } catch (error) {
      forceText(this.#error, error instanceof Error ? error.message : String(error));
      return null;
    }
  }

  /** @param {string} text */
  setHint(text) {
    forceText(this.#hint, text);
  }

  focus() {
    this.#controls.find((control) => !control.hidden)?.focus();
  }
}
