// What Wikipedia's dialect of TeX (texvc) and common LaTeX have, and KaTeX lacks.

const operator = (name) => [`\\${name}`, `\\operatorname{${name}}`];
const upright = (name) => [`\\${name}`, `\\mathrm{${name[0]}}`];

export const MACROS = Object.freeze({
  ...Object.fromEntries(["arccot", "arccsc", "arcsec", "sgn", "sen", "sech", "csch"].map(operator)),
  ...Object.fromEntries(["Digamma", "Koppa", "Sampi", "Stigma"].map(upright)),
  "\\C": "\\mathbb{C}",
  "\\Q": "\\mathbb{Q}",
  "\\and": "\\land",
  "\\or": "\\lor",
  "\\ang": "\\angle",
  "\\part": "\\partial",
  "\\euro": "\\text{€}",
  "\\mbox": "\\text{#1}",
  "\\vline": "\\vert",
  "\\iiiint": "\\int\\!\\!\\!\\iiint",
  "\\sideset": "\\mathop{{}#1{#3}#2}",
  "\\cancelto": "\\cancel{#2}^{#1}",
  "\\ensuremath": "#1",
  "\\label": "\\@firstoftwo{}{#1}",
  "\\eqref": "\\text{(#1)}",
  "\\ref": "\\text{#1}",
  "\\emph": "\\textit{#1}",
  "\\mathds": "\\mathbb{#1}",
  "\\mathbbm": "\\mathbb{#1}",
  "\\pagecolor": "\\@firstoftwo{}{#1}",
});

// These need display mode and number their lines. The ones on the right lay out the same, anywhere.
const ENVIRONMENTS = {
  align: "aligned",
  alignat: "alignedat",
  eqnarray: "aligned",
  flalign: "aligned",
  split: "aligned",
  equation: "gathered",
  gather: "gathered",
  multline: "gathered",
};

export function asKatex(tex) {
  return (
    tex
      .replace(/\\(begin|end)\s*\{([a-z]+)\*?\}/g, (whole, side, name) =>
        Object.hasOwn(ENVIRONMENTS, name) ? `\\${side}{${ENVIRONMENTS[name]}}` : whole,
      )
      // As in V_\max, which TeX itself takes.
      .replace(/([_^])\s*(\\(?:max|min|inf|sup|lim|log|ln|exp|det|dim|sin|cos|tan))(?![a-zA-Z])/g, "$1{$2}")
      // KaTeX cannot enlarge corners.
      .replace(/\\[bB]igg?\s*(?=\\[lu][lr]corner)/g, "")
      // Nor repeat columns, as in *{3}l.
      .replace(/(\\begin\{array\}\s*\{)\*\{(\d\d?)\}\{?([lcr])\}?(?=\})/g, (_, opening, count, column) => opening + column.repeat(count))
      // To texvc a last "%" is a per cent sign. As a comment it would silently hide the formula's end.
      .replace(/\\[^]|%(?![^\n]*\n)/g, (found) => (found === "%" ? "\\%" : found))
  );
}
