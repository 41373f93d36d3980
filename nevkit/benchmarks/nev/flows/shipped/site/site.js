// What the pages of this made-up site share. Nothing outlasts the tab.
const $ = (selector) => document.querySelector(selector);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const kept = (key, otherwise) => JSON.parse(sessionStorage.getItem(key)) ?? otherwise;
const keep = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));
const say = (text) => ($("#status").textContent = text);
const onSubmit = (selector, job) =>
  $(selector).addEventListener("submit", (event) => (event.preventDefault(), job(event.target)));

addEventListener("DOMContentLoaded", () => {
  const pages = {
    index: "Catalogue", basket: "Basket", pickup: "Pickup", loans: "Loans",
    settings: "Settings", help: "Help", "sign-in": "Members",
  };
  const links = Object.entries(pages).map(([file, name]) => make("a", { href: `${file}.html` }, name));
  document.body.prepend(make("nav", {}, ...links));
});
