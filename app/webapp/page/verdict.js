import { count } from "./dom.js";

const joined = (...parts) => parts.filter(Boolean).join(", ");

export const lacksOldObject = (answer) => answer.problems?.some((p) => p.fix === "copyObject");

// verdict returns the tone, the title and the detail that sum up an answer.
export function verdict(answer) {
  const { error, problems, verdicts } = answer;
  if (answer.waiting) return ["quiet", "Waiting", "for the server"];
  if (answer.retry) return ["bad", "Not run", "trying again"];
  if (error) return ["bad", "Not run", problems ? count(problems.filter((p) => p.severity === "error").length, "error") : ""];
  if (lacksOldObject(answer)) return ["warn", "Not run", "the old object is missing"];
  return verdicts.length > 1 ? onMany(verdicts) : onOne(answer);
}

function onOne({ rejections, patch, generated, rules, warnings }) {
  if (rejections.length > 0) return ["bad", "Rejected", count(rejections.length, "rejection")];
  const having = (verb, test) => rules.some(test) && `${count(rules.filter(test).length, "rule")} ${verb}`;
  const doubts = joined(
    having("failed", (rule) => rule.status === "Failed"),
    having("would reject", (rule) => rule.status === "WouldReject"),
    having("would patch", (rule) => rule.status === "WouldPatch"),
    having("held back", (rule) => rule.heldBack)) || (warnings.length > 0 && count(warnings.length, "warning"));
  const details = joined(
    patch.length > 0 && count(patch.length, "change"),
    patch.length === 0 && rules.some((rule) => rule.patch && rule.status === "Patched") && "the changes cancel out",
    generated.length > 0 && `${count(generated.length, "object")} generated`,
    doubts);
  if (patch.length > 0) return [doubts ? "warn" : "info", "Patched", details];
  const matched = rules.some((rule) => !["OutOfScope", "NoMatch"].includes(rule.status));
  return [doubts ? "warn" : "good", "Allowed", details || (matched ? "unchanged" : "no rule matched")];
}

function onMany(verdicts) {
  const having = (field) => verdicts.filter((v) => v[field] > 0).length;
  const share = (field) => `${having(field)} of ${verdicts.length} objects`;
  const warned = having("warnings") > 0 && `${having("warnings")} with warnings`;
  if (having("rejections") > 0) return ["bad", "Rejected", share("rejections")];
  if (having("changes") > 0) return [warned ? "warn" : "info", "Patched", joined(share("changes"), warned)];
  return [warned ? "warn" : "good", "Allowed", joined(`all ${verdicts.length} objects`, warned)];
}

// cause returns the one line of an answer that matters most.
export function cause({ error, problems = [], rejections, warnings, patch }) {
  const problem = problems.find((p) => p.fix) ?? problems.find((p) => p.severity === "error");
  const change = () => patch[0] && `${patch[0].op} ${patch[0].path} ${JSON.stringify(patch[0].value) ?? ""}`;
  return (problem?.message ?? error ?? rejections[0] ?? warnings[0] ?? change() ?? problems[0]?.message ?? "").slice(0, 200);
}

// badge returns the tone and the word for one of many objects.
export function badge({ rejections, changes, generated, warnings }) {
  if (rejections > 0) return ["bad", "Rejected"];
  const word = joined(changes > 0 ? "Patched" : "Allowed", generated > 0 && `${generated} generated`);
  if (warnings > 0) return ["warn", joined(word, count(warnings, "warning"))];
  return [changes > 0 ? "info" : "good", word];
}
