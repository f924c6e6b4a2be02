import { byId, count, el, some } from "./dom.js";
import { texts } from "./form.js";
import { ruleTrace } from "./trace.js";

// Whether each section is open outlasts the answers, which come with every keystroke.
const open = { diff: true, generated: true, trace: true };

// showResult shows an answer. goTo leads to a place in the form. After an error, the last good answer
// stays in view, dimmed, so that the page does not jump while a line is half written.
export function showResult(answer, goTo) {
  const [tone, title, detail] = verdict(answer);
  byId("verdict").className = tone;
  byId("verdict").replaceChildren(el("h2", {}, title), el("p", {}, detail));

  const problems = answer.problems ?? [{ severity: "error", message: answer.error }];
  byId("problems").replaceChildren(el("div", {}, some(problems, (p) => problem(p, goTo))));
  byId("answer").inert = Boolean(answer.error);
  if (!answer.error) byId("answer").replaceChildren(report(answer, goTo));
}

function verdict({ error, problems, rejections, patch, generated, rules }) {
  if (error) return ["bad", "Not run", problems ? count(problems.filter((p) => p.severity === "error").length, "error") : ""];
  if (rejections.length > 0) return ["bad", "Rejected", count(rejections.length, "rejection")];
  const made = generated.length > 0 && `${count(generated.length, "object")} generated`;
  const having = (status, verb) => {
    const n = rules.filter((rule) => rule.status === status).length;
    return n > 0 && `${count(n, "rule")} ${verb}`;
  };
  const doubts = [having("Failed", "failed"), having("WouldReject", "would reject")].filter(Boolean);
  const details = [patch.length > 0 && count(patch.length, "change"), made, ...doubts].filter(Boolean).join(", ");
  if (patch.length > 0) return [doubts.length > 0 ? "warn" : "info", "Patched", details];
  const matched = rules.some((rule) => !["OutOfScope", "NoMatch"].includes(rule.status));
  return [doubts.length > 0 ? "warn" : "good", "Allowed", details || (matched ? "unchanged" : "no rule matched")];
}

function problem(p, goTo) {
  const place = [texts[p.field]?.label ?? p.field, p.line && `line ${p.line}`].filter(Boolean).join(", ");
  return el("p", { className: `problem note ${p.severity === "error" ? "bad" : "warn"}` },
    place && el("button", { type: "button", className: "link", onclick: () => goTo(p) }, place),
    el("span", {}, p.message));
}

function report(answer, goTo) {
  const trace = (rule) => ruleTrace(rule, () => goTo({ field: "modRules", line: answer.ruleLines[rule.rule] }));
  const changed = answer.patch.length > 0;
  return el("div", {},
    some(answer.rejections, (text) => el("p", { className: "rejection note bad" }, text)),
    some(answer.warnings, (text) => el("p", { className: "warning note warn" }, text)),
    changed && section("diff", "Diff", diff(answer.diff)),
    answer.generatedText && section("generated", "Generated objects", el("pre", {}, answer.generatedText)),
    section("trace", "Trace", some(answer.rules, trace)),
    changed && section("patched", "Patched object", el("pre", {}, answer.patchedText)),
    changed && section("patch", "JSON patch", el("pre", {}, `[${answer.patch.map((o) => JSON.stringify(o)).join(",\n ")}]`)));
}

function section(id, title, content) {
  const ontoggle = (event) => (open[id] = event.target.open);
  return el("details", { id, open: open[id], ontoggle }, el("summary", {}, title), content);
}

function diff(text) {
  const lines = text.split("\n").slice(2, -1); // without the names of the two sides
  const row = (line) => el({ "+": "ins", "-": "del" }[line[0]] ?? "span", { className: line[0] === "@" ? "hunk" : "" }, line);
  return el("pre", { className: "diff" }, some(lines, row));
}
