// Notes which elements listen for a click or a press. `getEventListeners` is DevTools' own.
(() => {
  const clicks = new WeakSet(), presses = new WeakSet(), roots = [document];
  for (const root of roots)
    for (const element of root.querySelectorAll("*")) {
      const on = getEventListeners(element);
      if (on.click) clicks.add(element);
      if (on.mousedown || on.mouseup || on.pointerdown || on.pointerup) presses.add(element);
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  window[Symbol.for("nev-bench listeners")] = { clicks, presses };
})()
