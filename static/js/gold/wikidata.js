// Looking up Wikidata's items. No edit ever waits for an answer.

import { requestJson } from "../http.js";

const PAUSE_MS = 250;
const LINKS_PER_REQUEST = 50;
const LARGEST_ID = 2 ** 31 - 1;
const PASTED = /^(?:(?:https?:)?\/\/(?:www\.|m\.)?wikidata\.org\/(?:wiki|entity)\/|wd:)?Q([1-9]\d{0,9})\/?(?:[#?]\S*)?$/i;

/** The item that a QID or one of its addresses names, or "". */
export function qidIn(text) {
  const number = PASTED.exec(text.trim())?.[1];
  return number && Number(number) <= LARGEST_ID ? `Q${number}` : "";
}

export const itemAddress = (qid) => `https://www.wikidata.org/wiki/${encodeURIComponent(qid)}`;

export class Wikidata {
  /** Items by QID, and by the target of a wiki link. */
  items = new Map();
  linked = new Map();
  #asked = new Set();
  #isAskingLinks = false;
  #wantedLinks = [];
  #search = null;
  #isSearching = false;
  #timer;

  constructor({ itemsUrl, linksUrl }, onNews) {
    Object.assign(this, { itemsUrl, linksUrl, onNews });
  }

  remember(items) {
    for (const item of items) if (item.label) this.items.set(item.qid, item);
  }

  /** Search once the typing pauses. One request runs at a time, and only the last query is answered. */
  search(query, onAnswer) {
    this.cancel();
    this.#timer = setTimeout(() => {
      this.#search = { query, onAnswer };
      this.#runSearch();
    }, qidIn(query) ? 0 : PAUSE_MS);
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#search = null;
  }

  async #runSearch() {
    if (this.#isSearching || !this.#search) return;
    const search = this.#search;
    this.#isSearching = true;
    const answer = await requestJson(`${this.itemsUrl}?${new URLSearchParams({ q: search.query })}`)
      .catch((error) => ({ items: [], notice: error.message, failed: true }));
    this.#isSearching = false;
    this.remember(answer.items);
    if (search === this.#search) search.onAnswer(answer);
    else this.#runSearch();
    this.onNews();
  }

  /** Find the items of a sheet's wiki links, the candidates' first. */
  async proposeFor(sheet) {
    const tokens = Object.values(sheet.sentences).flatMap((sentence) => sentence.tokens);
    this.#wantedLinks = [...sheet.rows.flatMap((row) => row.candidates), ...tokens].map(({ link }) => link).filter(Boolean);
    if (this.#isAskingLinks) return;
    this.#isAskingLinks = true;
    while (this.#wantedLinks.length) {
      const targets = [...new Set(this.#wantedLinks)].filter((target) => !this.#asked.has(target)).slice(0, LINKS_PER_REQUEST);
      this.#wantedLinks = [];
      if (!targets.length) break;
      const query = new URLSearchParams(targets.map((target) => ["target", target]));
      const { links } = await requestJson(`${this.linksUrl}?${query}`).catch(() => ({ links: {} }));
      // A link without an item is asked for again with a later formula, since the wiki may have been away.
      for (const [target, item] of Object.entries(links)) {
        this.#asked.add(target);
        this.linked.set(target, item);
      }
      this.remember(Object.values(links));
      this.onNews();
    }
    this.#isAskingLinks = false;
  }
}
