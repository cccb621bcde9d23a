// Typesets the elements that have data-tex. KaTeX is fetched only by pages that have one.

import { asKatex, MACROS } from "./texvc.js";

let loading;

function load(tag, attributes) {
  return new Promise((resolve, reject) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload: resolve, onerror: reject }));
  });
}

function katexReady() {
  const address = (file) => new URL(`../vendor/katex/${file}`, import.meta.url).href;
  loading ??= Promise.all([
    load("link", { rel: "stylesheet", href: address("katex.min.css") }),
    load("script", { src: address("katex.min.js") }),
  ]);
  return loading;
}

/** KaTeX sizes arrows and tall brackets with a style attribute, which our content security policy forbids. */
function setStylesAside(node) {
  if (node.attributes?.style) {
    node.attributes["data-style"] = node.attributes.style;
    delete node.attributes.style;
  }
  node.children?.forEach(setStylesAside);
}

function render(element) {
  try {
    const { tex } = element.dataset;
    const displayMode = element.classList.contains("display") || /\\tag\b|\\begin\{CD\}/.test(tex);
    // KaTeX writes a formula's \gdef into `macros`, so each formula gets a copy.
    const options = { displayMode, macros: { ...MACROS }, strict: false, maxSize: 20 };
    const tree = window.katex.__renderToDomTree(asKatex(tex), options);
    setStylesAside(tree);
    element.replaceChildren(tree.toNode());
    for (const drawing of element.querySelectorAll("svg[data-style]")) drawing.style.cssText = drawing.dataset.style;
    element.classList.add("typeset");
  } catch {
    // Bad TeX throws a ParseError, and deep nesting a RangeError.
    element.textContent = element.dataset.tex;
    element.classList.add("as-source");
  }
}

/** Typeset the formulae under `root`: at once if KaTeX is here already. One that fails shows its source. */
export async function typeset(root) {
  // A closed dialog waits, or the guidelines' examples would fetch KaTeX for every Label page.
  const elements = root.querySelectorAll("[data-tex]:not(.typeset, .as-source, dialog:not([open]) *)");
  if (!elements.length) return;
  if (!window.katex) await katexReady().catch(() => (loading = null));
  if (window.katex) elements.forEach(render);
}
