// What the Label and Review screens show around the editor: where you are, or why there is no sentence.

import { link, partsOf, signInLink } from "../dom.js";

export class Frame {
  constructor(root) {
    this.root = root;
    this.parts = partsOf(root);
  }

  showPlace(sheet, { number, total, done = number }) {
    const title = sheet && [sheet.card.document, sheet.card.section].filter(Boolean).join(" › ");
    this.parts.place.replaceChildren(sheet ? link(sheet.card.url, title) : "");
    this.parts.count.textContent = `${number.toLocaleString("en")} of ${total.toLocaleString("en")}`;
    Object.assign(this.parts.progress, { max: total || 1, value: done });
  }

  showNotice(name, canGoBack) {
    for (const notice of this.root.querySelectorAll("[data-notice]")) notice.hidden = notice.dataset.notice !== name;
    this.parts.back.hidden = !name || name === "loading" || !canGoBack;
  }

  showTrouble(error, canGoBack) {
    this.showNotice("trouble", canGoBack);
    this.parts.trouble.replaceChildren(error.message, " ", error.status === 401 ? signInLink("Sign in again") : "");
  }
}

/** Have the browser ask before it leaves marks behind that were neither sent nor skipped. */
export function guardMarks(sheetsSeen) {
  const isUnsent = (sheet) => sheet.isChanged && !sheet.skipped && !sheet.excluded;
  addEventListener("beforeunload", (event) => sheetsSeen().some(isUnsent) && event.preventDefault());
}
