package webapp

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/yamldoc"
)

const dryRunPath = "/v1/dryrun"

// answer is the result of a dry run. Its lists are never null.
type answer struct {
	Patch      doc.Patch        `json:"patch"`
	Diff       string           `json:"diff"`
	Rejections []string         `json:"rejections"`
	Warnings   []string         `json:"warnings"`
	Rules      []engine.Outcome `json:"rules"`
}

func (s *Server) dryRun(c *gin.Context) {
	var body bytes.Buffer
	share, refusal := s.gate.Read(c.Writer, c.Request, &body)
	defer share.Release()
	if refusal != nil {
		refuse(c, refusal.Status, refusal.Message)
		return
	}

	ctx, cancel := context.WithTimeout(c.Request.Context(), runTimeout)
	defer cancel()
	req, err := readRequest(ctx, body.Bytes(), s.systemNamespace)
	if err != nil {
		refuse(c, http.StatusBadRequest, err.Error())
		return
	}
	result := s.evaluate(ctx, req)
	if ctx.Err() != nil {
		refuse(c, http.StatusServiceUnavailable, fmt.Sprintf("the dry run took longer than the limit of %v", runTimeout))
		return
	}
	diff, err := diffOf(req.admission.Object, result)
	if err != nil {
		refuse(c, http.StatusBadRequest, "resourceManifest: "+err.Error())
		return
	}
	c.JSON(http.StatusOK, answer{
		Patch:      result.Patch,
		Diff:       diff,
		Rejections: append([]string{}, result.Rejections...),
		Warnings:   append([]string{}, result.Warnings...),
		Rules:      append([]engine.Outcome{}, result.Outcomes...),
	})
}

func (s *Server) evaluate(ctx context.Context, req *request) *engine.Result {
	rules, cluster := req.rules.Snapshot(), offline.NewCluster(req.objects, req.admission.Namespace)
	req.admission.Deadline, _ = ctx.Deadline()
	if req.realScope {
		return offline.Admit(ctx, rules, cluster, req.admission)
	}
	cluster.Serve(&req.admission)
	return engine.Evaluate(ctx, rules, &req.admission)
}

// diffOf returns what the result's patch does to the object's YAML, as a unified diff.
func diffOf(object *doc.Value, result *engine.Result) (string, error) {
	if len(result.Patch) == 0 {
		return "", nil
	}
	patched, err := offline.Patched(object, result)
	if err != nil {
		return "", err
	}
	var diff strings.Builder
	for line := range strings.Lines(manifest.Diff("original", "patched", []string{compactYAML(object)}, []string{compactYAML(patched)})) {
		if indent, size := utf8.DecodeRuneInString(line[1:]); indent >= noIndent {
			line = line[:1] + strings.Repeat(" ", int(indent-noIndent)) + line[1+size:]
		}
		diff.WriteString(line)
	}
	return diff.String(), nil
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
