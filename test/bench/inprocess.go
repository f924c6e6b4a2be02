package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"

	"dragnet/api/v1beta1"
	"dragnet/app/cli"
	"dragnet/app/operator/rulehook"
	"dragnet/app/webapp"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/simulate"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
)

// job does one piece of work, and checks its result.
type job func() error

// interfaces gives, for each way that users call Dragnet, the job of judging a case in this process.
var interfaces = []struct {
	name    string
	prepare func(c workload.Case, dir string) (job, error)
}{{"webhook", throughWebhook}, {"dryrun", throughDryRun}, {"playground", throughPlayground}, {"apply", throughApply}}

func load(modRules []*doc.Value) (*store.Store, error) {
	rules := make([]*rule.Rule, len(modRules))
	for i, m := range modRules {
		compiled, errs := rule.Load(m.JSON(), v1beta1.DefaultSystemNamespace, nil)
		if len(errs) > 0 {
			return nil, errs.ToAggregate()
		}
		rules[i] = compiled
	}
	s := store.New(v1beta1.DefaultSystemNamespace)
	s.Put(rules...)
	return s, nil
}

// response is an http.ResponseWriter that can be used again, so that it adds nothing to the figures.
type response struct {
	bytes.Buffer
	header http.Header
}

func (r *response) Header() http.Header { return r.header }
func (r *response) WriteHeader(int)     {}

func call(handler http.Handler, method, path string, body []byte, want string) job {
	request, reader, answer := httptest.NewRequest(method, path, nil), new(bytes.Reader), &response{header: http.Header{}}
	request.ContentLength = int64(len(body))
	closer := io.NopCloser(reader)
	return func() error {
		reader.Reset(body)
		answer.Reset()
		request.Body = closer
		handler.ServeHTTP(answer, request)
		if !bytes.Contains(answer.Bytes(), []byte(want)) || bytes.Contains(answer.Bytes(), []byte(`"warnings":["`)) {
			return fmt.Errorf("%s: want %s and no warning, got %.500s", path, want, answer)
		}
		return nil
	}
}

// throughWebhook makes the two calls that the API server would.
func throughWebhook(c workload.Case, _ string) (job, error) {
	rules, err := load(c.Rules)
	if err != nil {
		return nil, err
	}
	handler, review := rulehook.New(rules, simulate.NewCluster([]*doc.Value{workload.Settings()}, ""), rulehook.Options{},
		logr.Discard()), workload.Review(c.Object, c.Update)
	mutate := call(handler.Mutating(), http.MethodPost, rulehook.MutatePath, review, `"patchType"`)
	validate := call(handler.Validating(), http.MethodPost, rulehook.ValidatePath, review, fmt.Sprint(`"allowed":`, !c.Rejected))
	return func() error { return errors.Join(mutate(), validate()) }, nil
}

func throughDryRun(c workload.Case, _ string) (job, error) {
	body := doc.NewObject().With("resourceManifest", c.Object).With("modRules", doc.NewList(c.Rules...)).
		With("objects", doc.NewList(workload.Settings())).With("namespace", doc.NewString(workload.Namespace))
	if c.Update {
		body = body.With("operation", doc.NewString("UPDATE")).With("oldResourceManifest", c.Object)
	}
	return callWebapp(c, "/v1/dryrun", body), nil
}

// throughPlayground sends the same as texts.
func throughPlayground(c workload.Case, _ string) (job, error) {
	text := func(data []byte) *doc.Value { return doc.NewString(string(data)) }
	body := doc.NewObject().With("resourceManifest", text(manifestOf(c))).With("modRules", text(workload.List(c.Rules...))).
		With("objects", text(workload.Settings().JSON())).With("namespace", doc.NewString(workload.Namespace))
	return callWebapp(c, "/v1/dryrun/text", body), nil
}

func callWebapp(c workload.Case, path string, body *doc.Value) job {
	want := `"rejections":[]`
	if c.Rejected {
		want = `"rejections":["`
	}
	server := webapp.New(logr.Discard(), engine.DefaultSettings(v1beta1.DefaultSystemNamespace))
	return call(server.Handler(), http.MethodPost, path, body.JSON(), want)
}

func manifestOf(c workload.Case) []byte {
	if c.AsJSON {
		return c.Object.JSON()
	}
	return yamldoc.Marshal(c.Object)
}

func throughApply(c workload.Case, dir string) (job, error) {
	rules, objects := filepath.Join(dir, "rules.json"), filepath.Join(dir, "objects.json")
	manifest := manifestOf(c)
	return func() error {
		var stderr bytes.Buffer
		if code := cli.Run(context.Background(), []string{"apply", "-r", rules, "--objects", objects}, bytes.NewReader(manifest),
			io.Discard, &stderr); (code == 1) != c.Rejected || code > 1 {
			return fmt.Errorf("apply exits with %d: %s", code, &stderr)
		}
		return nil
	}, errors.Join(os.WriteFile(rules, workload.List(c.Rules...), 0o600), os.WriteFile(objects, workload.Settings().JSON(), 0o600))
}
