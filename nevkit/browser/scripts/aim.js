// Where a click reaches the element itself, as [x, y] in its frame; else a text that says why not.
(element, inner) => {
  if (!element.isConnected) return "it is no longer on the page";
  const { numbers } = window[Symbol.for("nev-bench elements")];
  const targets = [element, ...(element.labels ?? [])];
  const reaches = (x, y) => {
    let hit = document.elementFromPoint(x, y);
    for (let deeper; (deeper = hit?.shadowRoot?.elementFromPoint(x, y)) && deeper !== hit; ) hit = deeper;
    // Slotted text is reported as its host.
    if (hit?.shadowRoot === element.getRootNode() && hit.shadowRoot.elementsFromPoint(x, y).includes(element)) return true;
    for (; hit; hit = hit.assignedSlot ?? hit.parentNode ?? hit.host) {
      if (targets.includes(hit)) return true;
      // Neither a listed element inside it, nor a link in its label.
      if (inner.includes(numbers.get(hit)) || (element.labels?.length && hit.href)) return false;
    }
    return false;
  };
  const boxesOf = (target) => {
    const range = document.createRange();
    range.selectNodeContents(target);
    return [...target.getClientRects(), ...range.getClientRects()].filter((box) => box.width && box.height).slice(0, 20);
  };
  const SHARES = [0.5, 0.25, 0.75, 0.05, 0.95];
  const search = (target) => {
    for (const box of boxesOf(target)) {
      const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
      const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
      for (const down of width > 0 && height > 0 ? SHARES : [])
        for (const across of SHARES)
          if (reaches(left + across * width, top + down * height)) return [left + across * width, top + down * height];
    }
  };
  for (const target of targets)
    for (const block of ["nearest", "center"]) {
      target.scrollIntoView({ block, inline: block, behavior: "instant" });
      const point = search(target);
      if (point) return point;
    }
  return targets.flatMap(boxesOf).length ? "it is covered or out of reach" : "it has no size";
}
