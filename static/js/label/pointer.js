// Mouse, pen and touch on the sentence. A drag marks; a finger taps the first word and then the last.

import { edges, guessLabel, moveEdge, same, spanAt } from "./answer.js";

const DRAG_PIXELS = 5;

export function followPointer(editor) {
  const { canvas } = editor;
  const { root } = canvas;
  let gesture = null;
  // The selection whose first word a finger has tapped.
  let halfTapped = null;

  function grabHandle(event, node) {
    const { sheet } = editor;
    const before = sheet.answer;
    const edge = edges(before)[node.dataset.edge];
    // A handle hangs below its line.
    const lift = event.clientY - (node.getBoundingClientRect().top - node.offsetHeight);
    const moved = (at) => moveEdge(before, edge, canvas.gapAt(at.clientX, at.clientY - lift), sheet.words.length);
    return {
      drag: (at) => canvas.draw(moved(at), sheet.selection.range, edge),
      drop: (at) => editor.change(moved(at)),
      click: () => editor.selected(edge),
    };
  }

  function pressWord(event) {
    const { sheet } = editor;
    const { selection } = sheet;
    const token = canvas.tokenAt(event.clientX, event.clientY);
    if (event.pointerType === "touch") return { click: () => tap(selection, token) };
    return {
      drag(at) {
        selection.moveTo(token);
        selection.moveTo(canvas.tokenAt(at.clientX, at.clientY), true);
        editor.selected();
      },
      drop: () => editor.mark(guessLabel(sheet.answer, selection.range, sheet.words), { stay: true }),
      click() {
        const span = spanAt(sheet.answer, token);
        const piece = span?.pieces.find(([start, end]) => start <= token && token < end);
        // One click takes the span, and another the word in it.
        if (piece && !event.shiftKey && !same(piece, selection.range)) selection.select(piece);
        else selection.moveTo(token, event.shiftKey);
        editor.selected();
      },
    };
  }

  function tap(selection, token) {
    const isSecond = halfTapped?.selection === selection && halfTapped.answer === editor.sheet.answer;
    selection.moveTo(token, isSecond);
    halfTapped = isSecond ? null : { selection, answer: editor.sheet.answer };
    editor.selected();
  }

  root.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary || !editor.canMark) return;
    const handle = event.target.closest(".handle");
    const actions = handle ? grabHandle(event, handle) : pressWord(event);
    gesture = { ...actions, sheet: editor.sheet, x: event.clientX, y: event.clientY, isDrag: false };
    root.setPointerCapture(event.pointerId);
    root.focus({ preventScroll: true });
  });
  root.addEventListener("pointermove", (event) => {
    if (!gesture?.drag || gesture.sheet !== editor.sheet) return;
    gesture.isDrag ||= Math.hypot(event.clientX - gesture.x, event.clientY - gesture.y) > DRAG_PIXELS;
    if (gesture.isDrag) gesture.drag(event);
  });
  root.addEventListener("pointerup", (event) => {
    const ended = gesture;
    gesture = null;
    if (ended && ended.sheet === editor.sheet) (ended.isDrag ? ended.drop : ended.click)(event);
  });
  root.addEventListener("pointercancel", () => {
    gesture = null;
    if (editor.sheet) editor.draw();
  });
}
