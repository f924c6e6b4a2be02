package webapp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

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
	body, err := io.ReadAll(c.Request.Body)
	if errors.As(err, new(*http.MaxBytesError)) {
		refuseTooLarge(c)
		return
	} else if err != nil {
		refuse(c, http.StatusBadRequest, "cannot read the request: "+err.Error())
		return
	}

	ctx, cancel := context.WithTimeout(c.Request.Context(), runTimeout)
	defer cancel()
	req, err := readRequest(ctx, body)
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
	rules, cluster := req.rules.Snapshot(s.systemNamespace), offline.NewCluster(req.objects)
	req.admission.Deadline, _ = ctx.Deadline()
	if req.realScope {
		return offline.Admit(ctx, rules, cluster, req.admission)
	}
	req.admission.Cluster = cluster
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
	before, err := yamldoc.Marshal(object)
	if err != nil {
		return "", err
	}
	after, err := yamldoc.Marshal(patched)
	if err != nil {
		return "", err
	}
	return manifest.Diff("original", "patched", []string{string(before)}, []string{string(after)}), nil
}
