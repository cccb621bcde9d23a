// Writes wait here until the server has them. Each has its own key in localStorage, under its user's, so that
// tabs do not overwrite each other and nobody sends another's. The server stores a repeated one once.

import { requestJson } from "./http.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;
// A write that crashes the server every time must not hold up the others for good.
const MAX_SERVER_ERRORS = 5;
const isTemporary = (status) => [0, 401, 408, 429].includes(status) || status >= 500;

/** `crypto.randomUUID` is missing on a site served over plain HTTP. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Announces "change", and "sent" with the entry and the server's reply, whichever tab sent it. */
class Outbox extends EventTarget {
  /** Why nothing gets through: "", "offline" or "signed-out". */
  trouble = "";
  // Entries that the browser would not store.
  #inMemory = new Map();
  #failures = 0;
  #serverErrors = 0;
  #sending = null;
  #timer;

  constructor(user) {
    super();
    this.user = user;
    this.prefix = `defreview:outbox:${user}:`;
    this.channel = new BroadcastChannel(this.prefix);
    this.channel.onmessage = ({ data }) => {
      // This tab may hear of it before it sees the other tab's change to the storage.
      this.#remove(data.entry);
      this.dispatchEvent(new CustomEvent("sent", { detail: data, cancelable: true }));
      this.#changed();
    };
    addEventListener("storage", () => {
      this.#changed();
      this.#retryIn(LONGEST_WAIT_MS);
    });
    addEventListener("online", () => this.flush());
    addEventListener("focus", () => this.flush());
    addEventListener("beforeunload", (event) => this.#inMemory.size && event.preventDefault());
  }

  /** Oldest first. One that the server turned down has the reason in `refused`. */
  get entries() {
    let stored = [];
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      stored = keys.map((key) => parsed(localStorage.getItem(key))).filter((entry) => entry?.body);
    } catch {
      // The browser has storage turned off, so all entries are in memory.
    }
    const entries = stored.filter((entry) => !this.#inMemory.has(entry.body.id));
    return [...entries, ...this.#inMemory.values()].sort((a, b) => a.order - b.order);
  }

  get waiting() {
    return this.entries.filter((entry) => !entry.refused);
  }

  /** Queue a write about a card's sentence, and return its id. `kind` is the end of its address. */
  add(kind, card, fields = {}) {
    const body = { ...fields, id: newId(), user: this.user };
    const order = Math.max(Date.now(), (this.entries.at(-1)?.order ?? 0) + 1);
    this.#store({ kind, order, body, sentence: card.id, page: card.url, text: card.text });
    this.flush();
    return body.id;
  }

  retry(entry) {
    this.#store({ ...entry, refused: "" });
    this.flush();
  }

  discard(entry) {
    this.#remove(entry);
    this.#changed();
  }

  /** Send what waits, in order. Resolves when all is sent or the next try is scheduled. */
  flush() {
    const send = () => this.#sendAll();
    this.#sending ??= (navigator.locks?.request(this.prefix, send) ?? send()).finally(() => {
      this.#sending = null;
      this.#changed();
      if (!this.trouble && this.waiting.length) this.flush();
    });
    return this.#sending;
  }

  async #sendAll() {
    for (let entry = this.waiting[0]; entry; entry = this.waiting[0]) {
      try {
        const reply = await requestJson(`${entry.page}${entry.kind}/`, entry.body);
        this.#remove(entry);
        this.channel.postMessage({ entry, reply });
        this.dispatchEvent(new CustomEvent("sent", { detail: { entry, reply }, cancelable: true }));
      } catch (error) {
        if (error.status === 500) this.#serverErrors += 1;
        if (isTemporary(error.status) && this.#serverErrors < MAX_SERVER_ERRORS) {
          this.trouble = error.status === 401 ? "signed-out" : "offline";
          this.#retryIn(Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** this.#failures++));
          return;
        }
        if (entry.kind === "skip") this.#remove(entry);
        else this.#store({ ...entry, refused: error.message });
      }
      this.#failures = this.#serverErrors = 0;
      this.trouble = "";
      this.#changed();
    }
    this.trouble = "";
  }

  #retryIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), milliseconds);
  }

  #store(entry) {
    try {
      localStorage.setItem(this.prefix + entry.body.id, JSON.stringify(entry));
      this.#inMemory.delete(entry.body.id);
    } catch {
      this.#inMemory.set(entry.body.id, entry);
    }
    this.#changed();
  }

  #remove(entry) {
    this.#inMemory.delete(entry.body.id);
    try {
      localStorage.removeItem(this.prefix + entry.body.id);
    } catch {
      // With storage turned off, it was in memory only.
    }
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

export const outbox = new Outbox(document.getElementById("save-status").dataset.user);
