import { byId, count, el, some } from "./dom.js";
import { texts } from "./form.js";
import { restored, ruleTrace } from "./trace.js";
import { badge, cause, lacksOldObject, verdict } from "./verdict.js";

// Whether each section is open outlasts the answers, which come with every keystroke.
const open = { verdicts: true, diff: true, generated: true, trace: true };

const fixes = { convert: "Convert to ModRules", copyObject: "Start from a copy of the object" };

// showResult shows an answer, whose buttons call actions. After an error, the last good answer
// stays in view, dimmed, so that the page does not jump while a line is half written.
export function showResult(answer, actions) {
  const [tone, title, detail] = verdict(answer);
  const problems = answer.problems ?? [{ severity: answer.waiting ? "warning" : "error", message: answer.error }];
  byId("verdict").className = tone;
  byId("verdict").replaceChildren(el("h2", {}, title), el("p", {}, detail));
  byId("verdict").dataset.cause = cause(answer);

  const offered = Object.keys(fixes).map((fix) => problems.find((p) => p.fix === fix));
  byId("problems").replaceChildren(el("div", {}, some(problems, (p) => problem(p, offered.includes(p), actions))));

  const wasChoosing = document.activeElement.matches("#verdicts button");
  const scrollTop = document.querySelector("#verdicts > div")?.scrollTop;
  byId("answer").inert = Boolean(answer.error);
  if (answer.error) return;
  byId("answer").replaceChildren(lacksOldObject(answer) ? "" : report(answer, actions));
  document.querySelector("#verdicts > div")?.scrollTo({ top: scrollTop });
  if (wasChoosing) document.querySelector("#verdicts [aria-pressed=true]")?.focus();
}

const button = (className, onclick, ...children) => el("button", { type: "button", className, onclick }, children);

function problem(p, offersFix, actions) {
  const place = [texts[p.field]?.label ?? p.field, p.line && `line ${p.line}`].filter(Boolean).join(", ");
  return el("p", { className: `problem note ${p.severity === "error" ? "bad" : "warn"}` },
    place && button("link", () => actions.goTo(p), place),
    el("span", {}, p.message),
    offersFix && button("primary fix", actions[p.fix], fixes[p.fix]));
}

function report(answer, actions) {
  const trace = (rule) => ruleTrace(rule, () => actions.goTo({ field: "modRules", line: answer.ruleLines[rule.rule] }));
  const changed = answer.patch.length > 0;
  return el("div", {},
    answer.verdicts.length > 1 && objects(answer, actions),
    some(answer.rejections, (text) => el("p", { className: "rejection note bad" }, text)),
    some(answer.warnings, (text) => el("p", { className: "warning note warn" }, text)),
    changed && section("diff", "Diff", diff(answer.diff)),
    answer.generatedText && section("generated", "Generated objects", el("pre", {}, answer.generatedText)),
    section("trace", "Trace", [some(answer.rules, trace), answer.restored && restored(answer.restored)]),
    changed && section("patched", "Patched object", el("pre", {}, answer.patchedText)),
    changed && section("patch", "JSON patch", el("pre", {}, `[${answer.patch.map((o) => JSON.stringify(o)).join(",\n ")}]`)));
}

// objects lists the rejected ones first, and then heads what follows with the selected one.
function objects({ verdicts, selected }, actions) {
  const row = ([index, v]) => {
    const [tone, word] = badge(v);
    const choice = button("", () => actions.select(index), el("span", {}, v.object), el("span", { className: `badge ${tone}` }, word));
    return Object.assign(choice, { ariaPressed: index === selected });
  };
  const rows = [...verdicts.entries()].sort(([, a], [, b]) => Math.sign(b.rejections) - Math.sign(a.rejections));
  const { object, line } = verdicts[selected];
  return [
    section("verdicts", "Objects", el("div", {}, some(rows, row))),
    el("h3", {}, button("link", () => actions.goTo({ field: "resourceManifest", line }), `${object}, line ${line}`)),
  ];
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
