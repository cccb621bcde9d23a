// Typesets the elements that have data-tex. KaTeX is fetched only by pages that have one.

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

function render(element) {
  const target = document.createElement("span");
  try {
    window.katex.render(element.dataset.tex, target, {
      displayMode: element.classList.contains("display"), strict: false, maxSize: 20,
    });
    element.replaceChildren(...target.childNodes);
    element.classList.add("typeset");
  } catch {
    element.classList.add("as-source");
  }
}

/** Typeset the formulae under `root`: at once if KaTeX is here already. One that fails shows its source. */
export async function typeset(root) {
  const elements = root.querySelectorAll("[data-tex]:not(.typeset, .as-source)");
  if (!elements.length) return;
  if (!window.katex) await katexReady();
  elements.forEach(render);
}
