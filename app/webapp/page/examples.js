import { keepAsking } from "./api.js";
import { byId, el } from "./dom.js";

let lessons = [];
// shownLesson is the name of the lesson above the editors, or any other name if there is none.
export let shownLesson;

// loadExamples fills the menu, and the buttons of the empty editors, which call start with texts. It returns the examples by name.
export async function loadExamples(start) {
  const [heading] = byId("examples").options;
  const answer = await keepAsking("v1/examples", undefined, undefined, () => (heading.text = "Waiting for the server…"));
  heading.text = answer.error ? "The examples did not load" : "Choose an example";
  const examples = answer.error ? [] : answer;
  lessons = examples.filter((example) => example.lesson);
  const titleOf = (example) => (example.lesson ? `${lessons.indexOf(example) + 1}. ${example.lesson.title}` : example.name);
  const option = (example) => el("option", { value: `example=${example.name}` }, titleOf(example));
  for (const [label, group] of Map.groupBy(examples, (example) => (example.lesson ? "Lessons" : `Library: ${example.type}`))) {
    byId("examples").append(el("optgroup", { label }, group.map(option)));
  }

  const starter = (label, texts) => el("button", { type: "button", onclick: () => start(texts) }, label);
  for (const [type, [{ request }]] of Map.groupBy(lessons, (lesson) => lesson.type)) {
    byId("rule-starters").append(starter(type, { modRules: request.modRules, resourceManifest: request.resourceManifest }));
  }
  byId("object-starters").append(starter("a Pod", { resourceManifest: lessons[0]?.request.resourceManifest }));
  showLesson(shownLesson);
  return new Map(examples.map((example) => [example.name, example]));
}

export function showLesson(name) {
  shownLesson = name;
  const index = lessons.findIndex((example) => example.name === name);
  byId("lesson").hidden = index < 0;
  if (index < 0) return;
  const { title, text, task, page } = lessons[index].lesson;
  const withCode = (prose) => prose.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part));
  const link = (example, label) => example && el("a", { href: `#example=${example.name}` }, label);
  byId("lesson").replaceChildren(
    el("div", {},
      el("p", {}, el("strong", {}, `Lesson ${index + 1} of ${lessons.length}: ${title}. `), withCode(text)),
      el("p", {}, el("strong", {}, "Try it: "), withCode(task))),
    el("nav", { ariaLabel: "Lessons" },
      el("a", { href: `docs/${page}`, target: "_blank" }, "Read more"),
      el("button", { type: "button", className: "link", onclick: () => showLesson(undefined) }, "Hide"),
      link(lessons[index - 1], "Back"),
      link(lessons[index + 1], "Next lesson")));
}
