package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"dragnet/controllers/scan"
)

// scanner runs dragnet scan as an account that may only read some resources, through a proxy that sees each request.
type scanner struct {
	t          *testing.T
	kubeconfig string

	mu       sync.Mutex
	requests []string
	// alter may change a request, and statuses counts the answers by their status.
	alter    func(*url.URL)
	statuses map[int]int
}

// newScanner grants the resources in the whole cluster or, with binding "rolebinding", in the namespace of the account.
func newScanner(t *testing.T, namespace, binding, resources string) *scanner {
	kubectl(t, "create serviceaccount scanner -n "+namespace)
	pipe(t, manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "name: "+namespace,
		`rules: [{apiGroups: ["*"], verbs: [get, list], resources: [`+resources+`]}]`), "create -f -")
	kubectl(t, fmt.Sprintf("create %s %[2]s -n %[2]s --clusterrole %[2]s --serviceaccount %[2]s:scanner", binding, namespace))
	eventually(t, func(c *assert.CollectT) {
		kubectl(c, fmt.Sprintf("get namespace %s --as system:serviceaccount:%[1]s:scanner", namespace))
	})

	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	require.NoError(t, err)
	config.BearerToken = kubectl(t, "create token scanner -n "+namespace)
	transport, err := rest.TransportFor(config)
	require.NoError(t, err)
	target, err := url.Parse(config.Host)
	require.NoError(t, err)

	s := &scanner{t: t, alter: func(*url.URL) {}, statuses: map[int]int{}}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			s.mu.Lock()
			defer s.mu.Unlock()
			assert.Equal(t, http.MethodGet, r.In.Method, r.In.URL.Path)
			s.requests = append(s.requests, r.In.URL.Path)
			r.SetURL(target)
			s.alter(r.Out.URL)
		},
		ModifyResponse: func(r *http.Response) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.statuses[r.StatusCode]++
			return nil
		},
	})
	t.Cleanup(proxy.Close)
	s.kubeconfig = s.file(fmt.Sprintf(`{apiVersion: v1, kind: Config, clusters: [{name: c, cluster: {server: %q}}], `+
		`contexts: [{name: proxy, context: {cluster: c}}]}`, proxy.URL))
	return s
}

func (s *scanner) file(text string) string {
	path := filepath.Join(s.t.TempDir(), "file.yaml")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *scanner) run(wantCode int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	s.mu.Lock()
	s.requests = nil
	s.mu.Unlock()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(s.t.Context(), cluster.Binary, append([]string{"scan", "--context", "proxy"}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"KUBECONFIG=" + s.kubeconfig}, &out, &errOut
	_ = cmd.Run()
	require.Equal(s.t, wantCode, cmd.ProcessState.ExitCode(), "%s%s", &out, &errOut)
	return out.String(), errOut.String()
}

// findings runs a scan, and returns each finding as "RULE EFFECT NAME: MESSAGE".
func (s *scanner) findings(wantCode int, args ...string) (lines []string, summary scan.Summary) {
	s.t.Helper()
	stdout, _ := s.run(wantCode, append(args, "-o", "json")...)
	var report struct {
		Findings []scan.Finding
		Summary  scan.Summary
	}
	require.NoError(s.t, json.Unmarshal([]byte(stdout), &report), stdout)
	for _, f := range report.Findings {
		_, name, _ := strings.Cut(f.Rule, "/")
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s %s: %s", name, f.Effect, f.Object.Name, f.Message), ": "))
	}
	return lines, report.Summary
}

// asked returns how often the last scan asked for a path that ends so.
func (s *scanner) asked(suffix string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.requests), func(path string) bool { return !strings.HasSuffix(path, suffix) }))
}
