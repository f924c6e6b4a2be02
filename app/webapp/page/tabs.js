// Tabs shows one panel of a tab list at a time. A panel is named by its id.
export class Tabs {
  #tabs;

  constructor(list) {
    this.#tabs = new Map([...list.children].map((tab) => [tab.getAttribute("aria-controls"), tab]));
    for (const [name, tab] of this.#tabs) {
      tab.addEventListener("click", () => this.select(name));
      tab.addEventListener("keydown", (event) => this.#step(tab, { ArrowLeft: -1, ArrowRight: 1 }[event.key]));
    }
    this.#first();
  }

  get(name) {
    return this.#tabs.get(name);
  }

  select(selected) {
    if (!this.#tabs.has(selected)) return;
    for (const [name, tab] of this.#tabs) {
      tab.ariaSelected = name === selected;
      tab.tabIndex = name === selected ? 0 : -1;
      document.getElementById(name).hidden = name !== selected;
    }
  }

  offer(name, offered) {
    const tab = this.get(name);
    tab.hidden = !offered;
    if (!offered && tab.ariaSelected === "true") this.#first();
  }

  #first() {
    this.select(this.#tabs.keys().next().value);
  }

  #step(from, by) {
    if (!by) return;
    const offered = [...this.#tabs.values()].filter((tab) => !tab.hidden);
    const next = offered.at((offered.indexOf(from) + by) % offered.length);
    next.click();
    next.focus();
  }
}
