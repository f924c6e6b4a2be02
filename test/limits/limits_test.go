// Package limits sends the largest and the worst requests to a server whose memory is capped.
package limits

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/operator/rulehook"
	"dragnet/app/webapp"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/test/controlplane"
)

// The least memory limit that the chart advises is 512 MiB, and a container is killed by its resident memory. The
// kernel's cap on one process also counts thread stacks and pages that were given back, so that is twice as high.
const (
	leastLimitKiB = 512 << 10
	capped        = `ulimit -d 1048576 && GOMEMLIMIT=400MiB exec "$@"`
)

func peakKiB(t *testing.T, p *controlplane.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	require.NoError(t, err)
	peak, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return peak
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		panic(serve(os.Args[2]))
	}
	os.Exit(m.Run())
}

func modRule(name, spec string) string {
	return `{"metadata":{"name":"` + name + `","namespace":"team"},"spec":` + spec + `}`
}

func patching(value string) string {
	return fmt.Sprintf(`{"type":"Patch","match":[{"select":"$.kind"}],"patch":[{"op":"add","path":"/out/-","value":%q}]}`, value)
}

func serve(address string) error {
	rules := store.New("system")
	for name, spec := range map[string]string{"label": patching("x"), "search": `{"type":"Reject","match":[{"select":"$..bad"}]}`} {
		r, errs := rule.Load([]byte(modRule(name, spec)), "system", nil)
		if len(errs) > 0 {
			return errs.ToAggregate()
		}
		rules.Put(r)
	}
	mux := http.NewServeMux()
	hook := rulehook.New(rules, nil, rulehook.Options{}, logr.Discard())
	mux.Handle(rulehook.MutatePath, hook.Mutating())
	mux.Handle(rulehook.ValidatePath, hook.Validating())
	mux.Handle("/v1/", webapp.New(logr.Discard(), engine.DefaultSettings("system")).Handler())
	return http.ListenAndServe(address, mux)
}

func review(member string) string {
	object := `{"kind":"W","data":` + member + `}`
	return `{"apiVersion":"admission.k8s.io/v1","request":{"uid":"u","namespace":"team","operation":"UPDATE","object":` + object +
		`,"oldObject":` + object + `}}`
}

func dryRun(member string, count int, spec func(i int) string) string {
	rules := make([]string, count)
	for i := range rules {
		rules[i] = modRule(fmt.Sprint("r", i), spec(i))
	}
	return `{"resourceManifest":{"kind":"W","data":` + member + `},"modRules":[` + strings.Join(rules, ",") + `]}`
}

// texts is a request to /v1/dryrun/text. members is YAML that follows the object's kind.
func texts(members string, specs ...string) string {
	var rules strings.Builder
	for i, spec := range specs {
		fmt.Fprintf(&rules, "---\n{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: r%d}, spec: %s}\n", i, spec)
	}
	body, _ := json.Marshal(map[string]string{"resourceManifest": "apiVersion: v1\nkind: ConfigMap\n" + members,
		"modRules": rules.String()})
	return string(body)
}

func list(count int, item string) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }

func rejecting(criteria string) string { return `{"type":"Reject","match":` + criteria + `}` }

func post(ctx context.Context, url string, body []byte) (int, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	// A refusal then comes before the body is sent, rather than breaking the connection under it.
	request.Header.Set("Expect", "100-continue")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, string(answer), err
}

func TestUnderAMemoryCap(t *testing.T) {
	addresses, err := controlplane.FreeAddresses(1)
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	server, err := controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), "sh", "-c", capped, "sh", self, "serve", addresses[0])
	require.NoError(t, err)
	defer server.Kill()
	hook, api := "http://"+addresses[0]+rulehook.MutatePath, "http://"+addresses[0]+"/v1/dryrun"
	require.NoError(t, server.Await(t.Context(), func(ctx context.Context) error {
		_, _, err := post(ctx, hook, nil)
		return err
	}))

	text, label := api+"/text", patching("x")
	// JSON takes six bytes for each of these characters.
	escapes := `{{ repeat 3000000 "\x01" }}`
	for _, c := range []struct {
		name, url, body string
		status          int
		want            string
	}{
		{"the largest legal review", hook, review(`"` + strings.Repeat(`\u003c`, 3<<20) + `"`), 200, `"allowed":true`},
		{"a larger one", hook, review(`"` + strings.Repeat("x", 21<<20) + `"`), 413, "larger than the limit of 40 MiB"},
		{"nearly too many values", hook, review(list(490_000, "0")), 200, `"allowed":true`},
		{"the same, to be searched", "http://" + addresses[0] + rulehook.ValidatePath, review(list(490_000, "0")), 200, `"allowed":true`},
		{"too many values", hook, review(list(5_000_000, "0")), 413, "more than the limit of 1000000 JSON values"},
		{"commas in a string", hook, review(`"` + strings.Repeat(",", 1<<20) + `"`), 200, `"allowed":true`},
		{"nesting", hook, review(`{"a":` + strings.Repeat("[", 100_000)), 400, "malformed AdmissionReview"},
		{"a large dry run", api, dryRun(list(400_000, "0"), 1, func(int) string { return patching("x") }), 200, `"Patched"`},
		{"a large rule", api, dryRun("0", 1, func(int) string { return patching(strings.Repeat("x", 2<<20)) }), 400,
			"larger than 1536 KiB"},
		{"large patterns in a rule", api, dryRun("0", 1, func(int) string {
			return rejecting(list(10_000, `{"select":"$.kind","matchRegex":"a{999}"}`))
		}), 400, "the rule is too large"},
		{"large patterns in many rules", api, dryRun("0", 9000, func(i int) string {
			return rejecting(fmt.Sprintf(`[{"select":"$.kind","matchRegex":"%d%s"}]`, i, strings.Repeat("a{999}", 9)))
		}), 400, "the rules are too large"},
		{"aliases in a value", api, dryRun("0", 1, func(int) string {
			return patching("a: &a " + list(20, "x") + "\nb: &b " + list(20, "*a") + "\nc: " + list(20, "*b"))
		}), 400, "aliases expand"},
		{"rules that each write 3 MiB", api, dryRun("0", 200, func(int) string { return patching(`{{ repeat 3000000 "x" }}`) }), 200,
			"budget of output"},
		{"a long trace", api, dryRun(list(20, `"`+strings.Repeat("x", 1000)+`"`), 100, func(int) string {
			return rejecting(list(500, `{"select":"$.data"}`))
		}), 200, `"values":[]`},
		{"a text with a huge answer", text, texts("", patching(escapes)), 200, "too large to show"},
		{"a text with nearly too many values", text, texts("data: "+list(95_000, "0"), label), 200, `"Patched"`},
		{"a text with too many", text, texts("data: "+list(1_000_000, "0"), label), 413, "limit of 500000"},
		{"the longest text", text, texts("data: "+strings.Repeat("x ", 4_500_000), label), 200, `"Patched"`},
		{"a long mistake in a text", text, texts("", `{? `+strings.Repeat("<", 1<<20)+`: 1}`), 400, "<...<"},
		{"a text with many objects", text, texts(strings.Repeat("---\napiVersion: v1\nkind: ConfigMap\n", 10_000), label), 200,
			`"line":30001,`},
		{"a deep text", text, texts("data: "+strings.Repeat("[", 90_000), label), 400, "depth"},
		{"aliases in a text", text, texts("a: &a "+list(300, "x")+"\nb: &b "+list(300, "*a")+"\nc: "+list(300, "*b"), label), 400,
			"aliases expand"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var senders sync.WaitGroup
			var served sync.Map
			body := []byte(c.body)
			for range 10 {
				senders.Go(func() {
					status, answer, err := post(t.Context(), c.url, body)
					// On a busy machine, the last to get its turn may run out of time.
					if assert.NoError(t, err) && status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
						served.Store(c.name, true)
						assert.Equal(t, c.status, status)
						assert.True(t, strings.Contains(answer, c.want), "%.300s", answer)
					}
				})
			}
			senders.Wait()
			_, some := served.Load(c.name)
			require.True(t, some && !t.Failed(), "%.2000s", server.Log())
			t.Log("peak KiB:", peakKiB(t, server))
			require.Less(t, peakKiB(t, server), leastLimitKiB)
		})
	}
}
