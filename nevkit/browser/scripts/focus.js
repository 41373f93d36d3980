// Makes a field ready to be typed into. It returns nothing, or a text that says why it is not.
(field, text) => {
  const FORMS = { date: "2024-12-31", time: "23:59", "datetime-local": "2024-12-31T23:59", month: "2024-12", week: "2024-W52", number: "12.5" };
  if (field instanceof HTMLInputElement && field.type in FORMS && text.trim()) {
    const trial = Object.assign(document.createElement("input"), { type: field.type, value: text.trim() });
    if (!trial.value) return `it takes only values like ${FORMS[field.type]}`;
  }
  field.focus();
  // What is typed goes to whatever has the focus.
  if (field.getRootNode().activeElement !== field) return "it did not keep the focus";
}
