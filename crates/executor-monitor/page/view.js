// The page as a whole: the header, the banners, and which pool is chosen.

/** @import { Connection, Overview, Reading } from "./types.js" */

import { Detail } from "./detail.js";
import { byId, forceText, setText, typedById } from "./dom.js";
import { EventList } from "./events.js";
import { dateAndTime, duration } from "./format.js";
import { PoolList, troubleFirst } from "./list.js";

/** The pool that the address names. */
function nameInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("pool");
}

/**
 * Names a character that a word processor or a chat may have put into a pasted token.
 * @param {string} token
 */
function describeOddCharacter(token) {
  const [odd] = token.match(/[^ -~]/u) ?? token.match(/^["']|["']$/) ?? [];
  if (odd === undefined) return "";
  const code = `U+${(odd.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
  if (/[“”‘’„‚]/.test(odd)) return `It contains a curly quote (${odd}), which pasting may have added.`;
  if (/["']/.test(odd)) return `It begins or ends with a quote (${odd}).`;
  return /[\p{C}\p{Z}]/u.test(odd) ? `It contains an invisible character (${code}).` : `It contains ${odd} (${code}).`;
}

export class View {
  #connection;
  #detail;
  #list = new PoolList();
  #events = new EventList();
  #token = typedById("token", HTMLInputElement);
  #range = typedById("range", HTMLSelectElement);
  #overview = /** @type {Overview | null} */ (null);
  /** The pool in the address, or else the first one of the list when the page opened. */
  #chosen = nameInAddress();
  #tokenTypedAt = 0;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    this.#detail = new Detail(connection);
    this.#showChoice();
    addEventListener("hashchange", () => {
      this.#chosen = nameInAddress() ?? this.#chosen;
      this.#showChoice();
      byId(nameInAddress() === null ? "summary" : "name").focus();
      connection.refresh();
    });
    this.#token.addEventListener("input", () => {
      this.#tokenTypedAt = performance.now();
      forceText(byId("token-hint"), "");
      connection.refresh();
    });
    this.#range.addEventListener("change", () => connection.refresh());
    byId("dismiss").addEventListener("click", () => {
      byId("restarted").hidden = true;
    });
  }

  token() {
    return this.#token.value.trim();
  }

  chosenName() {
    return this.#chosen;
  }

  secondsShown() {
    return Number(this.#range.value);
  }

  #showChoice() {
    document.body.classList.toggle("has-choice", nameInAddress() !== null);
    this.#detail.choose(this.#chosen);
    if (this.#overview) this.#list.show(this.#overview.pools, this.#chosen);
  }

  /** @param {Reading} reading */
  show(reading) {
    const { overview } = reading;
    if (this.#overview && this.#overview.instance !== overview.instance) {
      const text = `The program restarted before ${dateAndTime(overview.time)}. Its counts begin again, and changes that were made here are gone.`;
      forceText(byId("restarted-text"), text);
      byId("restarted").hidden = false;
    }
    this.#overview = overview;
    if (this.#chosen === null && overview.pools.length > 0) {
      this.#chosen = troubleFirst(overview.pools)[0].name;
      this.#connection.refresh();
    }
    this.#showChoice();
    this.#detail.show(reading);
    this.#detail.charts.draw(overview.time, this.secondsShown());
    this.#events.show(overview.events);

    const { file_error: error, unchecked_seconds: unchecked } = overview;
    setText(byId("file-error"), error === null ? "" : `The file is refused, and the old settings stay. ${error}`);
    setText(
      byId("unchecked"),
      unchecked === null
        ? ""
        : `The monitor has not checked its pools for ${duration(unchecked)}, so the alarms may be out of date.`,
    );
    if (reading.startedAt >= this.#tokenTypedAt) this.#showAccess(overview.changes);
  }

  /** @param {Overview["changes"]} access */
  #showAccess(access) {
    const wrong = this.token() && `The token is wrong. ${describeOddCharacter(this.token())}`;
    const hints = {
      allowed: "",
      need_token: wrong,
      off: this.token() && "Changes are off: the program has set no token.",
    };
    forceText(byId("token-hint"), hints[access]);
  }

  showLive() {
    this.#showStatus("Live", "", "");
  }

  /**
   * @param {string} cause
   * @param {number | null} age Of the figures on the page, in seconds, if there are any.
   */
  showStale(cause, age) {
    const odd = cause === "the token is wrong" ? describeOddCharacter(this.token()) : "";
    const status = `Not live: ${cause}. ${odd}`;
    if (age === null || this.#overview === null) return this.#showStatus(status, "", "");
    const asOf = dateAndTime(this.#overview.time);
    this.#showStatus(status, `All figures are from ${asOf}, ${duration(Math.round(age))} ago.`, `Stale: as of ${asOf}`);
    this.#detail.charts.draw(this.#overview.time + age, this.secondsShown());
  }

  /**
   * @param {string} status
   * @param {string} detail
   * @param {string} asOf
   */
  #showStatus(status, detail, asOf) {
    const isStale = status !== "Live";
    document.body.classList.toggle("stale", isStale);
    const title = isStale ? "Not live · Pools" : "Pools";
    if (document.title !== title) document.title = title;
    forceText(byId("status"), status);
    byId("status").classList.toggle("good", !isStale);
    forceText(byId("status-detail"), detail);
    for (const label of document.querySelectorAll(".as-of")) forceText(label, asOf);
  }
}
