// Runs before a page's own scripts. It knows what the page is still doing, and what has changed.
(() => {
  const SOON = 1000, ANIMATING = 100;
  const { setTimeout, requestAnimationFrame } = window;
  const pending = new Set(), signals = new Set();
  // Each action starts an era. What an earlier one set going, such as a clock, is not waited for.
  let era = 0, running = null, mutations = 0, settledAt = 0, isLeaving = false, focused, target, earlier = new Set();

  const follow = (start, stops, kind, counts, repeats) => {
    const real = window[start];
    window[start] = function (job, delay, ...rest) {
      if (typeof job !== "function") return real(job, delay, ...rest);
      const born = running ?? era;
      const id = real(function (...given) {
        if (!repeats) pending.delete(kind + id);
        running = born;
        try {
          return job.apply(this, given);
        } finally {
          // Later, so that the code after an awaited timer belongs to it too.
          queueMicrotask(() => (running = null));
        }
      }, delay, ...rest);
      if (born === era && counts(Number(delay) || 0)) pending.add(kind + id);
      return id;
    };
    const stop = window[stops];
    window[stops] = (id) => (pending.delete(kind + id), stop(id));
  };
  follow("setTimeout", "clearTimeout", "timer", (delay) => delay <= SOON, false);
  follow("setInterval", "clearInterval", "timer", (delay) => delay <= ANIMATING, true);
  follow("requestAnimationFrame", "cancelAnimationFrame", "frame", () => true, false);

  const observer = new MutationObserver(() => (mutations++, signals.add("dom")));
  const roots = [];
  const observe = (root) => {
    observer.observe(root, { childList: true, attributes: true, characterData: true, subtree: true });
    for (const [type, signal] of [["input", "value"], ["change", "value"], ["scroll", "scroll"]])
      root.addEventListener(type, () => signals.add(signal), true);
    roots.push(new WeakRef(root));
    return root;
  };
  observe(document);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return observe(attachShadow.call(this, options));
  };
  addEventListener("beforeunload", () => (isLeaving = true));

  const animations = () => roots.flatMap((root) => root.deref()?.getAnimations() ?? []);
  const isMoving = (animation) =>
    animation.playState === "running" && !earlier.has(animation) && animation.effect?.getComputedTiming().endTime < Infinity;
  const active = () => {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  };
  // A frame that is out of sight gets no animation frames.
  const nextFrame = () => new Promise((done) => (requestAnimationFrame(() => setTimeout(done)), setTimeout(done, 100)));

  window[Symbol.for("nev-bench watch")] = {
    nextFrame,

    begin(element) {
      era++;
      // A popup keeps the window of its first, empty document, and so this script does not run again.
      if (!roots.some((root) => root.deref() === document)) observe(document);
      observer.takeRecords();
      pending.clear();
      signals.clear();
      [isLeaving, focused, target, earlier] = [false, active(), element, new Set(animations())];
      return mutations !== settledAt;
    },

    // Resolves once a frame has passed with nothing changed and nothing under way, or at the limit.
    async settle(limit) {
      const end = performance.now() + limit;
      for (let isQuiet = false; !isQuiet && performance.now() < end; ) {
        const before = mutations, wasBusy = pending.size > 0;
        await nextFrame();
        isQuiet = before === mutations && !wasBusy && !pending.size && !isLeaving && !animations().some(isMoving);
      }
      settledAt = mutations;
      // Laying it out starts the downloads that the new styles need.
      document.documentElement?.getBoundingClientRect();
      const now = active(), isElsewhere = now && now !== document.body && !now.contentWindow;
      const moved = era && now !== focused && now !== target && isElsewhere;
      return [...signals, era ? "" : "dom", moved ? "focus" : ""].join(" ");
    },
  };
})()
