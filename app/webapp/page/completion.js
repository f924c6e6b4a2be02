import { ask } from "./api.js";
import * as cm from "./codemirror/codemirror.min.js";

// completion makes an editor offer what the server says may come next. request returns what the form holds.
export function completion(request) {
  async function source(context) {
    if (!context.explicit && !context.matchBefore(/[\w./]$|: $|\{\{ $/)) return null;
    const stop = new AbortController();
    context.addEventListener("abort", () => stop.abort());
    const modRules = context.state.sliceDoc(0, context.pos);
    const { typed, options } = await ask("v1/complete", { ...request(), modRules }, stop.signal);
    return options ? { from: context.pos - typed.length, options: options.map(option), validFor: /^\w*$/ } : null;
  }
  return [
    cm.Prec.highest(cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }, { key: "Enter", run: closeIfTyped }])),
    cm.autocompletion({
      override: [source],
      icons: false,
      filterStrict: true,
      activateOnCompletion: ({ apply }) => /(: |[./])$/.test(apply),
    }),
  ];
}

function option({ label, insert, detail, info, likely }) {
  const inPlaceOfDot = (view, _, from, to) =>
    view.dispatch({ changes: { from: from - 1, to, insert }, selection: { anchor: from - 1 + insert.length } });
  return { label, detail, info, boost: likely ? 1 : 0, apply: insert.startsWith("[") ? inPlaceOfDot : insert };
}

// After a word that is typed in full, Enter begins a new line.
function closeIfTyped(view) {
  const apply = cm.selectedCompletion(view.state)?.apply;
  if (typeof apply === "string" && view.state.sliceDoc(0, view.state.selection.main.head).endsWith(apply)) cm.closeCompletion(view);
  return false;
}
