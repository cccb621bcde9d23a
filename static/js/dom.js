/** An element with these classes and children. Strings become text, never markup. */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, onClick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: onClick });
}

export function link(href, text) {
  return Object.assign(element("a", "", text), { href });
}

export function signInLink(text) {
  const page = encodeURIComponent(location.pathname + location.search);
  return link(`${document.getElementById("save-status").dataset.signIn}?next=${page}`, text);
}

/** The elements under `root` that have data-part, by that name. */
export function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}
