package webapp

import (
	"net/http"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// textPath is the dry run for editors: it takes YAML texts, and places each problem on its line.
const textPath = dryRunPath + "/text"

// maxShown bounds the YAML of whole objects in an answer, which grows with the square of their depth.
const maxShown = 1 << 20

// textAnswer has the answer for the selected object, and a verdict for each.
type textAnswer struct {
	*answer
	Verdicts      []verdict      `json:"verdicts"`
	Selected      int            `json:"selected"`
	Problems      []problem      `json:"problems"`
	RuleLines     map[string]int `json:"ruleLines"`
	PatchedText   string         `json:"patchedText"`
	GeneratedText string         `json:"generatedText"`
}

func (s *Server) dryRunText(j *job) {
	r := s.beginTexts(j)
	if r == nil {
		return
	}
	r.readDryRun()
	if r.refused() {
		return
	}
	verdicts, selected, traced := r.judge()
	if r.refused() {
		return
	}
	a := s.answerOn(j, r.manifests[selected].Value, traced)
	if a == nil {
		return
	}
	text := textAnswer{
		answer: a, Verdicts: verdicts, Selected: selected, Problems: append([]problem{}, r.problems.list...), RuleLines: r.ruleLines,
		GeneratedText: shownYAML(a.Generated...),
	}
	if len(a.Patch) > 0 {
		text.PatchedText = shownYAML(traced.Patched)
	}
	j.c.PureJSON(http.StatusOK, text)
}

// shownYAML writes objects as documents, up to maxShown.
func shownYAML(objects ...*doc.Value) string {
	var text strings.Builder
	cut := false
	write := func(indent int, parts ...string) {
		if cut {
			return
		}
		line := strings.Repeat(" ", indent) + strings.Join(parts, "")
		cut = text.Len()+len(line) > maxShown
		if cut {
			line = "# The rest is left out: it is too large to show."
		}
		text.WriteString(line + "\n")
	}
	for i, object := range objects {
		if i > 0 {
			write(0, "---")
		}
		yamldoc.WriteLines(object, write)
	}
	return text.String()
}
