import { count, el, some } from "./dom.js";

const statuses = {
  OutOfScope: ["Out of scope", "quiet"],
  NoMatch: ["No match", "quiet"],
  Exempt: ["Exempt", "warn"],
  Unchanged: ["Unchanged", "good"],
  Patched: ["Patched", "info"],
  Verified: ["Verified", "good"],
  Generated: ["Generated", "info"],
  Rejected: ["Rejected", "bad"],
  Failed: ["Failed", "bad"],
  WouldPatch: ["Would patch", "warn"],
  WouldReject: ["Would reject", "warn"],
  WouldGenerate: ["Would generate", "warn"],
};

const code = (text, className = "") => el("code", { className }, text);
const hint = (text) => text && el("span", { className: "hint" }, text);
const value = (v) => code(JSON.stringify(v), "value");
const nameOf = ({ kind, metadata }) => `${kind} ${[metadata?.namespace, metadata?.name].filter(Boolean).join("/")}`;

// ruleTrace shows what one rule saw and did. onOpen leads to its text.
export function ruleTrace(rule, onOpen) {
  const { heldBack = [], overwrites = [] } = rule;
  let [status, tone] = statuses[rule.status] ?? [rule.status, "quiet"];
  if (heldBack.length > 0) [status, tone] = [rule.patch ? `${status} in part` : "Held back", "warn"];
  return el("article", { className: "rule" },
    el("header", {},
      el("button", { type: "button", className: "link", title: "Go to the rule", onclick: onOpen }, rule.rule),
      hint(rule.tier !== 0 && `tier ${rule.tier}`),
      el("span", { className: `badge ${tone}` }, status)),
    rule.reason && !heldBack.some((change) => change.reason === rule.reason) && el("p", { className: "reason" }, rule.reason),
    rule.forEach && criterion(rule.forEach, "for each"),
    some(rule.criteria ?? [], (c) => criterion(c, c.cel && "cel")),
    some(rule.patch ?? [], operation),
    heldBack.map((change) => guarded("held-back", "Not applied", change)),
    some(rule.generated ?? [], (o) => operation({ op: "generate", path: nameOf(o) })),
    some(overwrites, (o) => el("p", { className: "overwrite note warn" }, "Overwrites what ", code(o.rule), " wrote at ", code(o.path))));
}

export const restored = (change) => guarded("restored", "Set to the stored values", change);

function guarded(className, title, { reason, patch }) {
  return el("div", { className: `${className} note warn` }, el("strong", {}, `${title}: `), reason, some(patch, operation));
}

function criterion(c, label) {
  const hidden = c.count - c.values.length;
  const holding = (c.items ?? []).flatMap((holds, i) => (holds ? [i + 1] : []));
  return el("div", { className: "step criterion" },
    el("span", { className: `sign ${c.holds ? "good" : "bad"}`, role: "img", ariaLabel: c.holds ? "holds" : "does not hold" }, c.holds ? "✓" : "✗"),
    el("div", {},
      hint(label), hint(c.negate && "not"), hint(c.matchFor === "All" && "every"),
      code(c.select ?? c.cel),
      comparison(c),
      hint("→"),
      c.values.map(value),
      hint(c.count === 0 && !c.error && "nothing"),
      hint(hidden > 0 && `and ${count(hidden, "other")}`),
      hint(holding.length > 0 && holding.length < c.items.length && `holds for item ${holding.join(", ")}`),
      c.error && el("span", { className: "failure" }, c.error),
      (c.reads ?? []).filter((r) => r.hint || r.path !== c.select).map(read)));
}

function comparison({ matchRegex, matchValues }) {
  if (matchRegex !== undefined) return [hint("matches"), code(`/${matchRegex}/`)];
  return matchValues && [hint(matchValues.length > 1 ? "is one of" : "is"), code(matchValues.map((v) => JSON.stringify(v)).join(", "))];
}

function read(r) {
  const found = "value" in r ? ["= ", value(r.value)] : ["is missing", r.hint && `: ${r.hint}`];
  return el("p", { className: "read hint" }, code(r.path), " ", found);
}

function operation(o) {
  return el("div", { className: "step operation" },
    el("span", { className: "sign info", ariaHidden: true }, { add: "+", generate: "+", remove: "−" }[o.op] ?? "~"),
    el("div", {}, hint(o.op), code(o.path), "value" in o && value(o.value)));
}
