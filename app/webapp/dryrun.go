package webapp

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/simulate"
	"dragnet/core/yamldoc"
)

const dryRunPath = "/v1/dryrun"

// answer is the result of a dry run. Its lists are never null.
type answer struct {
	Patch      doc.Patch        `json:"patch"`
	Diff       string           `json:"diff"`
	Rejections []string         `json:"rejections"`
	Warnings   []string         `json:"warnings"`
	Generated  []*doc.Value     `json:"generated"`
	Rules      []engine.Outcome `json:"rules"`
	Restored   *engine.Change   `json:"restored,omitempty"`
}

func (s *Server) dryRun(j *job) {
	req, err := readRequest(j.ctx, j.body, s.settings)
	if err != nil {
		refuse(j.c, http.StatusBadRequest, err.Error())
		return
	}
	cluster := simulate.NewCluster(append(req.rules.Objects(), req.objects...), req.pipeline.Namespace)
	cluster.OptionalNamespaces = req.pipeline.KubeModScope
	req.pipeline.Rules, req.pipeline.Cluster = req.rules.Snapshot(), cluster
	result, err := req.pipeline.Admit(j.ctx, req.admission)
	if _, missing := errors.AsType[*rule.MissingError](err); missing {
		err = fmt.Errorf("%w: add it to objects", err)
	}
	if j.timedOut() {
		return
	}
	if err != nil {
		refuse(j.c, http.StatusBadRequest, "resourceManifest: "+err.Error())
		return
	}
	if a := s.answerOn(j, req.admission.Object, result); a != nil {
		j.c.PureJSON(http.StatusOK, a)
	}
}

// answerOn waits for its turn if the answer is large. If that takes too long, it refuses the job and returns nil.
func (s *Server) answerOn(j *job, object *doc.Value, result *simulate.Verdict) *answer {
	if answerSize(object, result.Result) > largeAnswer {
		j.takeTurn(s.answering)
	}
	if j.timedOut() {
		return nil
	}
	return &answer{
		Patch:      result.Patch,
		Diff:       diffOf(object, result.Patched),
		Rejections: append([]string{}, result.Rejections...),
		Warnings:   append([]string{}, result.Warnings...),
		Generated:  append([]*doc.Value{}, result.Generated...),
		Rules:      append([]engine.Outcome{}, result.Outcomes...),
		Restored:   result.Restored,
	}
}

// answerSize is that of the values that an answer repeats.
func answerSize(object *doc.Value, result *engine.Result) int {
	size := object.Size() + result.Object.Size()
	for i := range result.Outcomes {
		for _, operation := range result.Outcomes[i].Patch {
			size += operation.Value.Size()
		}
		for _, change := range result.Outcomes[i].HeldBack {
			size += change.After.Size()
		}
		for _, generated := range result.Outcomes[i].Generated {
			size += generated.Size()
		}
	}
	return size
}

// diffOf returns a unified diff of the objects' YAML.
func diffOf(object, patched *doc.Value) string {
	if patched == object {
		return ""
	}
	var diff strings.Builder
	for line := range strings.Lines(manifest.Diff("original", "patched", []string{compactYAML(object)}, []string{compactYAML(patched)})) {
		if indent, size := utf8.DecodeRuneInString(line[1:]); indent >= noIndent {
			line = line[:1] + strings.Repeat(" ", int(indent-noIndent)) + line[1+size:]
		}
		diff.WriteString(line)
	}
	return diff.String()
}

// noIndent is the first of the private-use characters that stand for a line's indentation.
const noIndent = '\uE000'

// compactYAML writes each indentation as one character. In full, the text of a deep object would
// grow with the square of its depth.
func compactYAML(v *doc.Value) string {
	var text strings.Builder
	text.Grow(v.Size() * 5 / 4)
	yamldoc.WriteLines(v, func(indent int, parts ...string) {
		text.WriteRune(noIndent + rune(indent))
		for _, part := range parts {
			text.WriteString(part)
		}
		text.WriteByte('\n')
	})
	return text.String()
}
