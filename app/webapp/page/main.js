import { dryRun, listExamples } from "./api.js";
import { byId, el } from "./dom.js";
import { Form } from "./form.js";
import { showResult } from "./result.js";
import { pack, unpack } from "./share.js";
import { recall, remember } from "./storage.js";
import { bindTheme } from "./theme.js";

// In milliseconds: the pause in typing that starts a run, and the server's Retry-After.
const typingPause = 150;
const retryPause = 1000;
const firstExample = "registry-mirror";

const form = new Form(edited);
const examples = new Map();
let latest = new AbortController();

// run gives up the run before it at once, so an answer is shown only if it is to what the form holds now.
async function run(pause) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  byId("result").ariaBusy = true;
  await new Promise((resume) => setTimeout(resume, pause));
  if (signal.aborted) return;
  const answer = await dryRun(form.request, signal);
  if (signal.aborted) return;
  if (answer.busy) return run(retryPause);
  form.mark(answer.problems ?? []);
  showResult(answer, (place) => form.goTo(place));
  byId("result").ariaBusy = false;
}

const notify = (text) => (byId("notice").textContent = text);
const setFragment = (text) => history.replaceState(null, "", location.pathname + location.search + text);

// The address no longer describes the page. The draft lets a reload lose nothing, and ends with the tab.
function edited() {
  if (location.hash) setFragment("");
  byId("examples").value = "";
  notify("");
  remember("sessionStorage", "draft", form.request);
  run(typingPause);
}

function show(request, example = "") {
  form.fill(request);
  byId("examples").value = example;
  byId("answer").replaceChildren();
  run(0);
}

// openAddress shows what the fragment names, else the draft, else the first example.
async function openAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const name = fragment.get("example");
  if (examples.has(name)) return show(examples.get(name), name);
  if (name !== null) notify(`There is no example called ${name}.`);
  if (fragment.has("share")) {
    try {
      return show(await unpack(fragment.get("share")));
    } catch {
      notify("This link is damaged or cut short.");
    }
  }
  const draft = recall("sessionStorage", "draft");
  if (draft) show(draft);
  else show(examples.get(firstExample) ?? {}, firstExample);
}

async function share() {
  setFragment(`#share=${await pack(form.request)}`);
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Link copied. It holds all that you entered.");
  } catch {
    notify("Copy the link from the address bar. It holds all that you entered.");
  }
}

async function offerExamples() {
  for (const [label, group] of Map.groupBy(await listExamples(), (example) => example.type)) {
    byId("examples").append(el("optgroup", { label }, group.map(({ name }) => el("option", {}, name))));
    for (const { name, request } of group) examples.set(name, request);
  }
}

bindTheme(byId("theme"));
byId("share").addEventListener("click", share);
byId("examples").addEventListener("change", (event) => (location.hash = `example=${event.target.value}`));
await offerExamples().catch((error) => notify(`The examples did not load: ${error.message}`));
addEventListener("hashchange", () => {
  notify("");
  openAddress();
});
await openAddress();
