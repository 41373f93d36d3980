// One frame as it is rendered, as JSON text. nevkit/pages/copies.py describes and reads it.
({ flags: F, maxNodes, maxDepth }) => {
  const known = (window[Symbol.for("nev-bench elements")] ??= {
    // Numbers start at random, so that one from an earlier document finds nothing in this one.
    next: crypto.getRandomValues(new Uint32Array(1))[0] * 2 ** 20,
    numbers: new WeakMap(),
    elements: new Map(),
    withheld: new WeakSet(),
  });
  const listeners = window[Symbol.for("nev-bench listeners")];
  const UNREAD = new Set(["script", "style", "template", "noscript", "head"]);
  const PRIVATE = /password|one-time-code|cc-number|cc-csc/i;
  const CASES = { uppercase: F.UPPER, lowercase: F.LOWER, capitalize: F.CAPITALS };
  const modal = [...document.querySelectorAll("dialog:modal")].pop();
  const scopes = new Map(), nodes = [], fields = [], passwords = new Set();
  let inModal = !modal;
  for (const [number, element] of known.elements) if (!element.deref()) known.elements.delete(number);

  const numberOf = (element) => {
    if (!known.numbers.has(element)) {
      known.numbers.set(element, known.next);
      known.elements.set(known.next++, new WeakRef(element));
    }
    return known.numbers.get(element);
  };

  // A form's fields shadow its properties, so these come from the prototypes.
  const getter = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get;
  const childNodes = getter(Node, "childNodes"), attributes = getter(Element, "attributes");

  const childrenOf = (element) => {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : childNodes.call(element.shadowRoot ?? element);
  };

  const stateOf = (element, style, given) => {
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    const set = (name, isOn) => (isOn ? (given[name] = "") : delete given[name]);
    if (element instanceof HTMLOptionElement) set("selected", element.selected);
    if (isField && /^(checkbox|radio)$/.test(element.type)) set("checked", element.checked);
    else if (isField && !/^(button|submit|reset|image|file)$/.test(element.type)) {
      const isMasked = (style?.webkitTextSecurity ?? "none") !== "none";
      // It stays withheld after a "show password" button has made it a text field.
      if (isMasked || PRIVATE.test(`${element.type} ${given.autocomplete}`)) known.withheld.add(element);
      if (known.withheld.has(element) && element.value) passwords.add(element.value);
      given.value = element.value;
      fields.push(given);
    }
    return given;
  };

  const generated = (element, side) => {
    const style = getComputedStyle(element, side);
    if (!style.content.includes('"') || style.display === "none" || style.visibility !== "visible") return null;
    const isLifted = style.float !== "none" || /absolute|fixed/.test(style.position);
    return [style.content, style.display === "inline" && !isLifted];
  };

  const hasReactClick = (element) =>
    Object.keys(element).some((key) => /^__react(Props|EventHandlers)/.test(key) && element[key]?.onClick);
  const isReactRoot = (element) =>
    Object.keys(element).some((key) => /^(__reactContainer|_reactListening)/.test(key));

  // The usual ways to keep something in the page, for screen readers or for later, and unseen.
  const isOutOfSight = (element, tag, style, box) => {
    const hasSize = box.width && box.height;
    if (!hasSize) return tag === "iframe" || (element.offsetWidth > 0 && element.offsetHeight > 0);
    if (style.clip === "rect(0px, 0px, 0px, 0px)" || /^inset\((50|100)%\)/.test(style.clipPath)) return true;
    if (style.overflow !== "visible" && box.width <= 1 && box.height <= 1) return true;
    const isBefore = box.right <= 0 || box.bottom <= 0;
    if (style.position === "fixed") return isBefore || box.left >= innerWidth || box.top >= innerHeight;
    return style.position === "absolute" && isBefore && Math.min(parseFloat(style.left), parseFloat(style.top)) < -900;
  };

  // What a user can make of the element. `around` is what its ancestors pass on to it.
  const look = (element, tag, style, around) => {
    const box = Element.prototype.getBoundingClientRect.call(element);
    const isPositioned = style.position !== "static";
    const escapes = style.position === "fixed" || (style.position === "absolute" && around.clipped === "static");
    let clipped = escapes ? null : around.clipped && (isPositioned ? "positioned" : around.clipped);
    const isFaint = around.isFaint || style.opacity === "0" || isOutOfSight(element, tag, style, box);
    let flags = CASES[style.textTransform] ?? 0;
    if (style.visibility !== "visible" || clipped) flags |= F.INVISIBLE;
    const isBox = !/^(inline|contents)$/.test(style.display);
    const cuts = (overflow, size) => overflow !== "visible" && !size;
    if (isBox && tag !== "html" && tag !== "body" && (cuts(style.overflowX, box.width) || cuts(style.overflowY, box.height))) {
      clipped = isPositioned ? "positioned" : (clipped ?? "static");
      flags |= F.FAINT;
    }
    const isClear = /^rgba\(.*, 0\)$/.test(style.color) && !style.backgroundClip.includes("text");
    if (isFaint || isClear || style.fontSize === "0px") flags |= F.FAINT;
    if (!isBox) flags |= F.INLINE;
    if (box.width && box.height && !isFaint) {
      if (box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth) flags |= F.IN_VIEW;
      if (style.cursor === "pointer" && !around.hasPointer) flags |= F.POINTER;
      if (!isReactRoot(element)) {
        if (element.onclick || listeners?.clicks.has(element) || hasReactClick(element)) flags |= F.CLICKS;
        if (listeners?.presses.has(element)) flags |= F.PRESSES;
      }
    }
    const hasPointer = style.cursor === "pointer" && (around.hasPointer || (flags & F.POINTER) > 0);
    return { flags, clipped, isFaint, hasPointer };
  };

  const copy = (element, depth, around) => {
    if (depth > maxDepth) throw new RangeError(`it nests elements more than ${maxDepth} levels deep`);
    if (nodes.length >= maxNodes) throw new RangeError(`it has more than ${maxNodes} elements`);
    const tag = element instanceof HTMLFormElement ? "form" : element.localName, given = Object.create(null);
    for (const { name, value } of attributes.call(element))
      if (name !== "style") given[name] = value.slice(0, 2000).toWellFormed();
    const root = Node.prototype.getRootNode.call(element);
    if (!scopes.has(root)) scopes.set(root, scopes.size);
    const style = around.isGone ? null : getComputedStyle(element);
    const isGone = !style || style.display === "none" || UNREAD.has(tag);
    if (element === modal) inModal = true;
    const own = isGone ? { flags: F.GONE, isGone } : look(element, tag, style, element === modal ? {} : around);
    own.isWithheld = around.isWithheld || "inert" in given || given["aria-hidden"]?.toLowerCase() === "true";
    if (own.isWithheld || !inModal) own.flags |= F.WITHHELD;
    const shows = !isGone && !/^(img|input|br|select|textarea|svg|iframe)$/.test(tag);
    const node = [
      depth, tag, stateOf(element, style, given), own.flags, isGone ? 0 : numberOf(element), scopes.get(root),
      "", "", shows ? generated(element, "::before") : null, shows ? generated(element, "::after") : null,
    ];
    nodes.push(node);
    const isShut = tag === "details" && !element.open;
    const isFolded = isShut || style?.contentVisibility === "hidden" || /^(audio|video|canvas|iframe|object)$/.test(tag);
    let last = null;
    for (const child of UNREAD.has(tag) || tag === "textarea" ? [] : childrenOf(element)) {
      if (child instanceof Element) {
        const isSummary = isShut && child.localName === "summary";
        last = copy(child, depth + 1, isFolded && !isSummary ? { isGone: true } : own);
      } else if (child instanceof Text && !isFolded) (last ?? node)[last ? 7 : 6] += child.data.toWellFormed();
    }
    if (element === modal) inModal = false;
    return node;
  };

  try {
    if (document.documentElement) copy(document.documentElement, 0, {});
  } catch (error) {
    if (error instanceof RangeError) return JSON.stringify({ refusal: error.message });
    throw error;
  }
  // Other pages show a password by copying it into a second field.
  for (const field of fields) field.value = passwords.has(field.value) ? "••••••••" : field.value.toWellFormed();
  // Old libraries give arrays a `toJSON` that encodes them twice.
  const theirs = Object.getOwnPropertyDescriptor(Array.prototype, "toJSON");
  delete Array.prototype.toJSON;
  const text = JSON.stringify({ title: document.title.toWellFormed(), nodes });
  if (theirs) Object.defineProperty(Array.prototype, "toJSON", theirs);
  return text;
}
