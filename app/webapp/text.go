package webapp

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// textPath is the dry run for editors: it takes YAML texts, and places each problem on its line.
const textPath = dryRunPath + "/text"

// maxShown bounds the YAML of whole objects in an answer, which grows with the square of their depth.
const maxShown = 1 << 20

type textAnswer struct {
	*answer
	Problems      []problem      `json:"problems"`
	RuleLines     map[string]int `json:"ruleLines"`
	PatchedText   string         `json:"patchedText"`
	GeneratedText string         `json:"generatedText"`
}

func (s *Server) dryRunText(j *job) {
	req, err := s.readTexts(j)
	switch {
	case err != nil:
		refuse(j.c, http.StatusBadRequest, err.Error())
	case req.refusal != nil:
		refuse(j.c, req.refusal.Status, req.refusal.Message)
	case req.problems.errors > 0:
		j.c.PureJSON(http.StatusBadRequest, gin.H{"error": req.problems.err().Error(), "problems": req.problems.list})
	default:
		if a, patched := s.run(j, req.request); a != nil {
			text := textAnswer{answer: a, Problems: append([]problem{}, req.problems.list...), RuleLines: req.ruleLines}
			text.GeneratedText = shownYAML(a.Generated...)
			if len(a.Patch) > 0 {
				text.PatchedText = shownYAML(patched)
			}
			j.c.PureJSON(http.StatusOK, text)
		}
	}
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
