import { ask, keepAsking, sleep } from "./api.js";
import { byId } from "./dom.js";
import { Drafts } from "./drafts.js";
import { loadExamples, showLesson, shownLesson } from "./examples.js";
import { Form } from "./form.js";
import { showResult } from "./result.js";
import { pack, unpack } from "./share.js";
import { bindTheme } from "./theme.js";

// In milliseconds: the pause in typing that starts a run, and how long the last verdict may stand in for the next.
const typingPause = 150;
const patience = 2000;

const form = new Form(edited);
const drafts = new Drafts();
let latest = new AbortController();

const notify = (text) => (byId("notice").textContent = text);
const setFragment = (text) => history.replaceState(null, "", location.pathname + location.search + text);

// What the result's buttons do. A problem's fix names one of them.
const actions = {
  goTo: (place) => form.goTo(place),
  select(index) {
    form.selected = index;
    run(0);
  },
  copyObject() {
    form.write("oldResourceManifest", form.state.resourceManifest);
    form.goTo({ field: "oldResourceManifest" });
  },
  async convert() {
    const { signal } = latest;
    const answer = await ask("v1/convert", form.request, signal);
    if (signal.aborted) return;
    if (answer.retry) return notify(answer.error);
    if (answer.error) return display(answer);
    drafts.close(); // the policies stay in theirs
    showLesson(undefined);
    form.write("modRules", answer.modRules);
    notify(`Converted ${answer.policies - answer.leftOut.length} of ${answer.policies}. Undo brings back what you pasted.`);
  },
};

function display(answer) {
  form.mark(answer.problems ?? []);
  showResult(answer, actions);
}

// run gives up the run before it at once, so an answer is shown only if it is to what the form holds now.
async function run(pause) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  byId("result").ariaBusy = true;
  await sleep(pause);
  if (signal.aborted) return;
  const slow = setTimeout(() => signal.aborted || display({ error: "The server has not answered yet.", waiting: true }), patience);
  const answer = await keepAsking("v1/dryrun/text", form.request, signal, (failure) => {
    clearTimeout(slow);
    display(failure);
    byId("result").ariaBusy = false;
  });
  clearTimeout(slow);
  if (signal.aborted) return;
  display(answer);
  byId("result").ariaBusy = false;
}

// The address no longer describes the page.
function edited() {
  if (location.hash) setFragment("");
  notify("");
  drafts.save({ ...form.state, lesson: shownLesson });
  run(typingPause);
}

function show(state, lesson) {
  form.fill(state);
  showLesson(lesson);
  byId("answer").replaceChildren();
  run(0);
}

function showNew(state, exampleName) {
  drafts.close();
  byId("examples").value = exampleName ? `example=${exampleName}` : "";
  show(state, exampleName);
}

// openAddress shows what the fragment names, else the last draft, else the first lesson.
async function openAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  if (fragment.has("empty")) return showNew({});
  if (fragment.has("share")) {
    try {
      return showNew(await unpack(fragment.get("share")));
    } catch {
      notify("This link is damaged or cut short.");
    }
  }
  const name = fragment.get("example");
  if (name !== null) {
    const found = (await examples).get(name);
    if (found) return showNew(found.request, name);
    notify(`There is no example called ${name}.`);
  }
  const draft = drafts.open(fragment.get("draft"));
  if (draft) return show(draft, draft.lesson);
  const [first] = (await examples).values();
  if (!drafts.open()) showNew(first?.request ?? {}, first?.name); // unless the user has begun to type
}

async function share() {
  setFragment(`#share=${await pack(form.state)}`);
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Link copied. It holds all that you entered.");
  } catch {
    notify("Copy the link from the address bar. It holds all that you entered.");
  }
}

function fillEmptyEditors(texts) {
  for (const [field, text] of Object.entries(texts)) {
    if (form.state[field] === "") form.write(field, text);
  }
}

const examples = loadExamples(fillEmptyEditors);
bindTheme(byId("theme"));
byId("share").addEventListener("click", share);
byId("verdict").addEventListener("click", () => byId("report").scrollIntoView());
byId("examples").addEventListener("change", (event) => (location.hash = event.target.value));
addEventListener("hashchange", () => {
  notify("");
  openAddress();
});
await openAddress();
