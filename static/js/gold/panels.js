// Drawing the identifiers, the chosen one's meanings and its candidates. Buttons name a command in data-does.

import { element, link } from "../dom.js";
import { math } from "./formula.js";
import { decisionOf, definientiaOf, EVIDENCE_NAMES, STATE_NAMES, suggestionOf, wordingOf } from "./rows.js";
import { itemAddress } from "./wikidata.js";

const LINE_PIXELS = 40;

function action(command, index, className, ...children) {
  const made = Object.assign(element("button", className, ...children), { type: "button" });
  Object.assign(made.dataset, { does: command, index });
  return made;
}

const key = (name) => element("kbd", "", name);

/** Scroll the panel alone, never the page. */
export function keepInView(panel, node) {
  if (!node) return;
  const top = node.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  if (top < 0 || top > panel.clientHeight - LINE_PIXELS) panel.scrollTop += top - panel.clientHeight / 3;
}

function nameOf(definiens, wikidata) {
  return wordingOf(definiens) || wikidata.items.get(definiens.wikidata)?.label || definiens.wikidata;
}

function rowSummary(row, wikidata) {
  const decision = decisionOf(row);
  if (!row.listed) return element("span", "muted", "not in the gold");
  if (decision?.state === "defined") {
    const names = decision.definientia.map((each) => nameOf(each, wikidata)).join("; ");
    return element("span", "words", names);
  }
  const suggestion = suggestionOf(row);
  if (suggestion) return element("span", "words", element("span", "suggested", nameOf(suggestion.definiens, wikidata)));
  return element("span", decision ? "muted" : "open", STATE_NAMES[decision?.state ?? "open"]);
}

function rowNotes(row) {
  const definientia = definientiaOf(row);
  const scope = row.listed && row.shared && (row.own ? "exception" : "document");
  const notes = [
    suggestionOf(row) && "suggested",
    suggestionOf(row)?.definiens.evidence === "inferred" && "inferred",
    definientia.some((each) => each.wikidata) && "Wikidata",
    definientia.length && definientia.every((each) => each.evidence === "inferred") && "inferred",
    scope,
  ];
  return notes.filter(Boolean).join(" · ");
}

export function identifierRows(desk, wikidata) {
  return desk.sheet.rows.map((row, index) => {
    const node = element("li", "", math(row.identifier), rowSummary(row, wikidata), element("span", "notes", rowNotes(row)));
    const state = row.listed ? (decisionOf(row)?.state ?? "open") : "unlisted";
    Object.assign(node.dataset, { identifier: row.identifier, state });
    return Object.assign(node, { id: `gold-row-${index}`, role: "option", ariaSelected: row === desk.row });
  });
}

function itemLine(definiens, wikidata) {
  const item = wikidata.items.get(definiens.wikidata);
  const label = item?.label ?? definiens.label;
  const description = item?.description || definiens.text.trim().slice(wordingOf(definiens).length).trim().slice(1, -1);
  const anchor = Object.assign(link(itemAddress(definiens.wikidata), definiens.wikidata), { target: "_blank", rel: "noreferrer" });
  const about = [label !== nameOf(definiens, wikidata) && label, description].filter(Boolean).join(": ");
  return element("span", "item", anchor, ` ${about}`);
}

function definiensTools(definiens, index) {
  const inferred = action("infer", index, "plain", "Inferred", key("i"));
  inferred.ariaPressed = definiens.evidence === "inferred";
  return element(
    "span", "tools",
    action("mend", index, "plain", "Mend", key("e")),
    action("link", index, "plain", definiens.wikidata ? "Relink" : "Link", key("w")),
    definiens.wikidata ? action("unlink", index, "plain", "Unlink") : "",
    inferred,
    action("remove", index, "plain danger", "Remove", key("⌫")),
  );
}

/** `proposalFor` gives the item of the wiki link in which a definiens stands. */
export function meaningItems(desk, wikidata, proposalFor) {
  const { row, sheet } = desk;
  if (!definientiaOf(row).length) {
    const state = row.listed ? STATE_NAMES[decisionOf(row)?.state ?? "open"] : "in the TeX, but not in the gold";
    const hint = sheet.editable && !decisionOf(row) ? " Take a candidate, select words in the evidence, or type." : "";
    return [element("li", "muted", `${state[0].toUpperCase()}${state.slice(1)}.${hint}`)];
  }
  return definientiaOf(row).map((definiens, index) => {
    const words = element("span", "words", nameOf(definiens, wikidata));
    const node = element("li", "", element("span", "row spread", words, element("span", "notes", EVIDENCE_NAMES[definiens.evidence])));
    const proposed = sheet.editable && proposalFor(definiens);
    if (definiens.wikidata) node.append(itemLine(definiens, wikidata));
    else if (proposed) node.append(action("link", index, "plain item", `Its wiki link leads to “${proposed.label}”, ${proposed.qid}`));
    if (sheet.editable && index === desk.chosen) node.append(definiensTools(definiens, index));
    Object.assign(node.dataset, { does: "choose", index });
    node.ariaCurrent = index === desk.chosen;
    return node;
  });
}

/** A model's candidate was read in the text, where pointing at it shows the words, or it was inferred. */
function originOf({ definiens, inferred_from: source, fid }) {
  if (fid !== undefined) return "";
  if (definiens.evidence === "located") return element("span", "origin", ` ${EVIDENCE_NAMES.located}`);
  return element("span", "origin inferred", source ? ` inferred from ${source}` : " inferred");
}

/** `offered` gives a candidate's definiens, with the item of its wiki link if that is known. */
export function candidateItems(desk, wikidata, offered) {
  const taken = new Set(definientiaOf(desk.row).map((each) => nameOf(each, wikidata).toLowerCase()));
  return desk.row.candidates.map((candidate, index) => {
    const definiens = offered(candidate);
    const name = nameOf(definiens, wikidata);
    const isTaken = taken.has(name.toLowerCase());
    const label = wikidata.items.get(definiens.wikidata)?.label ?? definiens.label;
    const item = definiens.wikidata ? element("span", "item", ` Wikidata: ${label || definiens.wikidata}`) : "";
    const source = "fid" in candidate ? `formula ${candidate.fid}` : `${Math.round(100 * candidate.score)}%`;
    const words = element("span", "", element("span", candidate === suggestionOf(desk.row) ? "words suggested" : "words", name), item, originOf(candidate));
    const take = action("take", index, "take", key(`${index + 1}`), words, element("span", "notes", isTaken ? `✓ ${source}` : source));
    const add = Object.assign(action("add", index, "plain add", "+"), { ariaLabel: `Add “${name}” as a further meaning` });
    add.title = `Add as a further meaning (Shift+${index + 1})`;
    take.disabled = !desk.sheet.editable;
    return element("li", "", take, desk.sheet.editable && taken.size && !isTaken ? add : "");
  });
}
