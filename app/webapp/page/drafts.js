import { byId, el } from "./dom.js";
import { recall, remember } from "./storage.js";

// Drafts keeps the user's work for as long as the tab lives, and lists it in the menu. The first edit of an example or of a link
// begins a new draft, so nothing is ever written over.
export class Drafts {
  #all = Array.from({ length: recall("sessionStorage", "drafts") }, (_, i) => recall("sessionStorage", `draft.${i}`) ?? {});
  #current = null;

  constructor() {
    this.#list();
  }

  // open makes edits go to a draft, by default the one that was last open. It returns undefined if there is none.
  open(index) {
    index ??= recall("sessionStorage", "current");
    if (!Object.hasOwn(this.#all, index) || isNaN(index)) return undefined;
    this.#select(Number(index));
    return this.#all[index];
  }

  close() {
    this.#current = null;
  }

  save(draft) {
    const index = this.#current ?? this.#all.length;
    this.#all[index] = draft;
    remember("sessionStorage", "drafts", this.#all.length);
    remember("sessionStorage", `draft.${index}`, draft);
    this.#list();
    this.#select(index);
  }

  #select(index) {
    this.#current = index;
    remember("sessionStorage", "current", index);
    byId("examples").value = `draft=${index}`;
  }

  #list() {
    const nameOf = (draft) => /\bname"?: *["']?([\w.-]{1,40})/.exec(draft.modRules)?.[1] ?? "no name";
    const option = (draft, i) => el("option", { value: `draft=${i}` }, `Draft ${i + 1}: ${nameOf(draft)}`);
    byId("drafts").replaceChildren(...this.#all.map(option));
    byId("drafts").hidden = this.#all.length === 0;
  }
}
