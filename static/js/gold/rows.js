// What a row of the sheet says. A row has its `own` decision, and the one `shared` by the whole document.

export const STATE_NAMES = { meaningless: "no meaning", struck: "not an identifier", open: "open" };
export const EVIDENCE_NAMES = { located: "in text", inferred: "inferred", unrecorded: "" };

export const decisionOf = (row) => (row?.listed ? (row.own ?? row.shared) : null);
export const definientiaOf = (row) => decisionOf(row)?.definientia ?? [];
export const isOpen = (row) => row.listed && !decisionOf(row);
export const suggestionOf = (row) => (row && isOpen(row) && row.candidates[0]?.answer ? row.candidates[0] : null);

export function newDefiniens(fields) {
  return { text: "", wikidata: "", label: "", evidence: "unrecorded", place: null, aliases: [], joined: false, ...fields };
}

/** The words without the description that an imported item's label ends with. */
export function wordingOf({ text, wikidata, label }) {
  const words = text.trim();
  const isDescribed = wikidata && label && words.startsWith(label) && /^\s*\(.*\)$/s.test(words.slice(label.length));
  return isDescribed ? label : words;
}

/** Link an item or, with none, unlink. Words of the expert's own stay; a copy of the old label goes. */
export function withItem(definiens, item) {
  const words = wordingOf(definiens);
  const isCopy = definiens.wikidata && words === definiens.label;
  const text = (item && (isCopy || !words) ? item.label : words) || (item ? "" : definiens.wikidata);
  return { ...definiens, text, wikidata: item?.qid ?? "", label: item?.label ?? "", aliases: [], joined: false };
}

export function decisionText(decision) {
  if (!decision?.definientia?.length) return STATE_NAMES[decision?.state ?? "open"];
  const named = (each) => [wordingOf(each), each.wikidata && `(${each.wikidata})`].filter(Boolean).join(" ");
  return decision.definientia.map(named).join("; ");
}

/** Do to the sheet what the server will do with the edit, so that the next key need not wait for it. */
export function foresee(sheet, { kind, identifier, state, definientia = [] }) {
  const row = sheet.rows.find((each) => each.identifier === identifier);
  const decision = state === "open" ? null : { state, definientia };
  if (kind === "decide") Object.assign(row, { listed: true, own: decision });
  if (kind === "share") Object.assign(row, { listed: true, own: null, shared: decision });
  if (kind === "unshare") Object.assign(row, { own: decisionOf(row), shared: null });
  if (kind === "complete" || kind === "reopen") sheet.complete = kind === "complete";
  if (row && isOpen(row)) sheet.complete = false;
}
