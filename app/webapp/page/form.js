import { completion } from "./completion.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { Tabs } from "./tabs.js";

// The editors, by the field of the request that each holds.
export const texts = {
  modRules: { label: "Rules", placeholder: "ModRules, with --- between them. Or paste a Kyverno, Gatekeeper or Kubernetes policy." },
  resourceManifest: { label: "Object", placeholder: "The objects to admit, as YAML or JSON: one, or all that helm template prints" },
  oldResourceManifest: { label: "Old object", placeholder: "The stored object that the update replaces" },
  objects: { label: "Other objects", placeholder: "What the cluster holds: Namespaces, Nodes, and objects for lookups" },
};

// Form is everything that the user fills in, as a request to /v1/dryrun/text.
export class Form {
  #editors = new Map();
  #tabs = new Tabs(document.querySelector("[role=tablist]"));
  #filling = false;
  // selected is the index of the object that the user has picked among many.
  selected = null;

  // onEdit hears of the user's changes, and not of fill.
  constructor(onEdit) {
    const onChange = () => {
      if (this.#filling) return;
      this.#updateTabs();
      onEdit();
    };
    for (const [field, text] of Object.entries(texts)) {
      const extensions = field === "modRules" ? completion(() => this.request) : [];
      this.#editors.set(field, new Editor(byId(field), { ...text, onChange, extensions }));
    }
    byId("context").addEventListener("input", onChange);
    this.#updateTabs();
  }

  // state also has the old object while its tab is hidden.
  get state() {
    const state = {
      selected: this.selected,
      operation: byId("operation").value,
      namespace: byId("namespace").value.trim(),
      userInfo: {
        username: byId("username").value.trim(),
        groups: byId("groups").value.split(",").map((group) => group.trim()).filter(Boolean),
      },
    };
    for (const [field, editor] of this.#editors) state[field] = editor.text;
    return state;
  }

  get request() {
    const { state } = this;
    if (state.operation !== "UPDATE") delete state.oldResourceManifest;
    return state;
  }

  // write counts as the user's own change.
  write(field, text) {
    this.#editors.get(field).text = text;
  }

  // fill trusts nothing about the request, which may come from anybody's link.
  fill(request) {
    const text = (value) => (typeof value === "string" ? value : "");
    this.#filling = true;
    for (const [field, editor] of this.#editors) editor.text = text(request[field]);
    this.#filling = false;
    this.selected = Number.isInteger(request.selected) ? request.selected : null;
    byId("operation").value = ["UPDATE", "DELETE"].includes(request.operation) ? request.operation : "CREATE";
    byId("namespace").value = text(request.namespace);
    byId("username").value = text(request.userInfo?.username);
    byId("groups").value = [request.userInfo?.groups].flat().map(text).join(", ");
    this.#tabs.select("resourceManifest");
    this.#updateTabs();
  }

  mark(problems) {
    for (const [field, editor] of this.#editors) {
      const own = problems.filter((p) => p.field === field);
      editor.mark(own);
      this.#tabs.get(field)?.classList.toggle("faulty", own.some((p) => p.severity === "error"));
    }
    byId("namespace").ariaInvalid = problems.some((p) => p.field === "namespace");
  }

  goTo(place) {
    const editor = this.#editors.get(place.field);
    this.#tabs.select(place.field);
    if (editor) editor.goTo(place);
    else byId(place.field)?.focus();
  }

  #updateTabs() {
    this.#tabs.offer("oldResourceManifest", byId("operation").value === "UPDATE");
    for (const field of ["oldResourceManifest", "objects"]) {
      this.#tabs.get(field).classList.toggle("filled", this.#editors.get(field).text.trim() !== "");
    }
  }
}
