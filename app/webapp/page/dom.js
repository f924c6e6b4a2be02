export const byId = (id) => document.getElementById(id);

// el makes an element. Strings among its children become text, never markup, and falsy children are left out.
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// Tens of thousands of elements would freeze the page on every keystroke.
const maxShown = 500;

// some renders the first items, and says how many are left.
export function some(items, render) {
  const left = items.length - maxShown;
  return [items.slice(0, maxShown).map(render), left > 0 && el("div", { className: "hint" }, `… and ${left} more`)];
}
