package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// format is a value of --output.
type format struct {
	// render turns one document into text, so that its parse need not be kept.
	render func(*manifest.Parsed, []offline.Verdict) ([]byte, error)
	// generated renders the objects that follow all documents. It is nil if render shows them.
	generated func([]*doc.Value) []byte
	// join writes the parts. Errors of writing stay in the writer.
	join func(*bufio.Writer, []part) error
	// isReport is set if the output is not for kubectl, so that a rejection does not hold it back.
	isReport bool
}

// part is a rendered document.
type part struct {
	*manifest.Document
	text    []byte
	objects int
}

// generatedFile is where the generated objects count as coming from.
var generatedFile = &manifest.File{Name: "generated.yaml"}

var formats = map[string]format{
	"yaml":  {render: renderYAML, generated: asYAML, join: joinYAML},
	"json":  {render: renderJSON, generated: asJSON, join: joinJSON},
	"patch": {render: renderPatches, join: concatenate, isReport: true},
	"diff":  {render: rewrite, generated: asYAML, join: joinDiffs, isReport: true},
}

// asGiven is the format without --output: every document stays YAML or JSON.
func asGiven(files []*manifest.File) format {
	if len(files) == 1 {
		return format{render: rewrite, generated: asYAML, join: joinFile}
	}
	return format{render: renderForStream, generated: asYAML, join: joinYAML}
}

func (f format) print(w io.Writer, parts []part) error {
	out := bufio.NewWriter(w)
	if err := f.join(out, parts); err != nil {
		return err
	}
	return out.Flush()
}

func write(out *bufio.Writer, texts ...[]byte) {
	for _, text := range texts {
		_, _ = out.Write(text) // Flush reports it
	}
}

func patchedObjects(verdicts []offline.Verdict) []*doc.Value {
	objects := make([]*doc.Value, len(verdicts))
	for i, v := range verdicts {
		objects[i] = v.Stored
	}
	return objects
}

func patchedValue(parsed *manifest.Parsed, verdicts []offline.Verdict) *doc.Value {
	return parsed.With(patchedObjects(verdicts))
}

func rewrite(parsed *manifest.Parsed, verdicts []offline.Verdict) ([]byte, error) {
	return parsed.Rewrite(patchedValue(parsed, verdicts))
}

func renderYAML(parsed *manifest.Parsed, verdicts []offline.Verdict) ([]byte, error) {
	if parsed.File.JSON && len(parsed.Text) > 0 {
		return parsed.AsYAML(patchedValue(parsed, verdicts)), nil
	}
	return rewrite(parsed, verdicts)
}

func renderForStream(parsed *manifest.Parsed, verdicts []offline.Verdict) ([]byte, error) {
	return parsed.RewriteForStream(patchedValue(parsed, verdicts))
}

func asYAML(objects []*doc.Value) []byte { return joined(objects, yamldoc.Marshal, "---\n") }

func asJSON(objects []*doc.Value) []byte { return joined(objects, (*doc.Value).JSON, ",") }

func joined(objects []*doc.Value, encode func(*doc.Value) []byte, separator string) []byte {
	texts := make([][]byte, len(objects))
	for i, object := range objects {
		texts[i] = encode(object)
	}
	return bytes.Join(texts, []byte(separator))
}

func joinFile(out *bufio.Writer, parts []part) error {
	if len(parts) > 0 && parts[len(parts)-1].File == generatedFile {
		return joinYAML(out, parts)
	}
	for _, p := range parts {
		write(out, p.Separator, p.text)
	}
	return nil
}

// joinYAML keeps the separators of YAML files, and adds one wherever two documents would run together.
func joinYAML(out *bufio.Writer, parts []part) error {
	var last []byte // the text written last
	emit := func(text []byte) {
		if len(text) > 0 {
			write(out, text)
			last = text
		}
	}
	endLine := func() {
		if last != nil && !bytes.HasSuffix(last, []byte("\n")) {
			emit([]byte("\n"))
		}
	}
	several := len(parts) > 1 && slices.ContainsFunc(parts[1:], func(p part) bool { return !p.Continues() })
	for i, p := range parts {
		if p.File.JSON && len(p.Text) == 0 {
			continue
		}
		if !p.Continues() {
			endLine()
			// kubectl takes a stream that begins with a brace for JSON.
			looksLikeJSON := several && p.File.JSON && bytes.HasPrefix(p.text, []byte("{"))
			if !p.File.JSON && p.Separator != nil {
				emit(p.Separator)
			} else if last != nil || looksLikeJSON {
				emit([]byte("---\n"))
			}
		}
		emit(p.text)
		if p.File.JSON && (i+1 == len(parts) || !parts[i+1].Continues()) {
			endLine()
		}
	}
	return nil
}

func renderJSON(_ *manifest.Parsed, verdicts []offline.Verdict) ([]byte, error) {
	return asJSON(patchedObjects(verdicts)), nil
}

// joinJSON writes one JSON value, as kubectl get does: a single object, or else a List.
func joinJSON(out *bufio.Writer, parts []part) error {
	var items [][]byte
	objects := 0
	for _, p := range parts {
		objects += p.objects
		if p.objects > 0 {
			items = append(items, p.text)
		}
	}
	value := bytes.Join(items, []byte(","))
	if objects != 1 {
		value = bytes.Join([][]byte{[]byte(`{"apiVersion":"v1","kind":"List","items":[`), value, []byte("]}")}, nil)
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, value, "", "  ")
	write(out, printableJSON(indented.Bytes()), []byte("\n"))
	return err
}

// patchLine is a line of --output patch.
type patchLine struct {
	File       string       `json:"file"`
	Line       int          `json:"line"`
	APIVersion string       `json:"apiVersion"`
	Kind       string       `json:"kind"`
	Namespace  string       `json:"namespace,omitempty"`
	Name       string       `json:"name,omitempty"`
	Patch      doc.Patch    `json:"patch"`
	Generated  []*doc.Value `json:"generated,omitempty"`
}

func renderPatches(_ *manifest.Parsed, verdicts []offline.Verdict) ([]byte, error) {
	var text bytes.Buffer
	for _, v := range verdicts {
		if len(v.Patch) == 0 && len(v.Generated) == 0 {
			continue
		}
		object, place := v.Manifest.Value, v.Manifest.Place("")
		if err := encodeJSON(&text, patchLine{
			File: place.File, Line: place.Line,
			APIVersion: object.Get("apiVersion").Text(), Kind: object.Get("kind").Text(),
			Namespace: object.Get("metadata", "namespace").Text(), Name: object.Get("metadata", "name").Text(),
			Patch: v.Patch, Generated: v.Generated,
		}, ""); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

func concatenate(out *bufio.Writer, parts []part) error {
	for _, p := range parts {
		write(out, p.text)
	}
	return nil
}

// joinDiffs writes a unified diff for each file that changed.
func joinDiffs(out *bufio.Writer, parts []part) error {
	var before, after []string
	for i, p := range parts {
		before, after = append(before, string(p.Separator)+string(p.Text)), append(after, string(p.Separator)+string(p.text))
		if i+1 < len(parts) && parts[i+1].File == p.File {
			continue
		}
		if p.File.JSON { // its documents do not end with their lines
			before, after = []string{strings.Join(before, "")}, []string{strings.Join(after, "")}
		}
		name := printable(filepath.ToSlash(p.File.Name))
		from := name
		if p.File == generatedFile {
			from = "/dev/null"
		}
		write(out, []byte(manifest.Diff(from, name, before, after)))
		before, after = nil, nil
	}
	return nil
}
