import * as cm from "./codemirror/codemirror.min.js";

// CodeMirror writes a style sheet of its own, which the Content-Security-Policy admits by this nonce.
const nonce = document.querySelector("script[nonce]").nonce;

// The rest of a wrapped line hangs below its start, so that the indentation of the YAML stays readable.
const hangingIndent = cm.EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = [];
  let from = 0;
  for (const text of doc.iterLines()) {
    if (text.length > 24) lines.push(hang(Math.min(/^[ -]*/.exec(text)[0].length + 2, 20)).range(from));
    from += text.length + 1;
  }
  return cm.Decoration.set(lines);
});
const hang = (columns) => cm.Decoration.line({ attributes: { style: `--hang: ${columns}ch` } });

// Editor is a YAML editor that can mark problems.
export class Editor {
  #view;
  #isNew = true;

  constructor(parent, { label, placeholder, onChange, extensions = [] }) {
    this.#view = new cm.EditorView({
      parent,
      extensions: [
        extensions,
        cm.EditorView.cspNonce.of(nonce),
        cm.EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": "keys" }),
        cm.EditorView.lineWrapping,
        hangingIndent,
        cm.EditorView.updateListener.of((update) => update.docChanged && onChange()),
        cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.lintKeymap, cm.indentWithTab]),
        cm.lintGutter(),
        cm.lineNumbers(),
        cm.history(),
        cm.bracketMatching(),
        cm.highlightActiveLine(),
        cm.highlightSpecialChars(),
        cm.placeholder(placeholder),
        cm.syntaxHighlighting(cm.classHighlighter),
        cm.yaml(),
      ],
    });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  // The old text can be had back with undo. A new editor has none, so undo must not empty it.
  set text(text) {
    const annotations = [cm.isolateHistory.of("full"), cm.Transaction.addToHistory.of(!this.#isNew || this.text !== "")];
    this.#isNew = false;
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true, annotations });
  }

  // mark replaces the marked problems.
  mark(problems) {
    const placed = problems.filter((p) => p.line);
    const diagnostics = placed.map((p) => ({ ...this.#range(p), severity: p.severity, message: p.message }));
    this.#view.dispatch(cm.setDiagnostics(this.#view.state, diagnostics));
  }

  goTo(place) {
    this.#view.dispatch({ selection: { anchor: this.#range(place).from }, scrollIntoView: true });
    this.#view.focus();
  }

  // range reaches from a place to the end of its line. A parser may blame the line after the last.
  #range({ line: number = 1, column = 1 }) {
    const { doc } = this.#view.state;
    const line = doc.line(Math.min(number, doc.lines));
    const start = Math.max(column - 1, line.text.search(/\S/));
    return { from: Math.min(line.from + start, line.to), to: line.to };
  }
}
