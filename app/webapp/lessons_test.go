package webapp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTaskOfEachLessonHasTheEffectThatItPromises(t *testing.T) {
	// Each replaces a part of the request's JSON, and names a part of the answer's.
	tasks := map[string]struct{ from, to, want string }{
		"add-a-label":          {"value: shop", "value: payments", "team: payments"},
		"refuse-a-pod":         {"type: Reject", `type: Reject\n  action: Warn`, `"status":"WouldReject"`},
		"filter-a-list":        {"nginx:1.29", "nginx", "/spec/containers/0/imagePullPolicy"},
		"use-a-template":       {"name }}", "name | upper }}", "instance: shop-WEB"},
		"merge-and-default":    {"op: default", "op: merge", "/spec/containers/0/resources/requests/cpu"},
		"check-each-container": {"busybox:1.37", `busybox:1.37\n          resources: {limits: {memory: 1Gi}}`, `"rejections":[]`},
		"guard-an-update":      {`"operation"`, `"userInfo": {"groups": ["ops"]}, "operation"`, `"rejections":[]`},
		"look-up-an-object":    {`name: settings\ndata`, `name: other\ndata`, `"status":"NoMatch"`},
		"make-an-object":       {"name: web", "name: api", `kind: ServiceAccount\nmetadata:\n  name: api`},
	}
	examples, err := readExamples("system")
	require.NoError(t, err)
	require.Nil(t, examples[len(tasks)].Lesson, "every lesson has its task here")
	for _, e := range examples[:len(tasks)] {
		body, err := json.Marshal(e.Request)
		require.NoError(t, err)
		task := tasks[e.Name]
		for text, isDone := range map[string]bool{string(body): false, strings.Replace(string(body), task.from, task.to, 1): true} {
			var request texts
			require.NoError(t, json.Unmarshal([]byte(text), &request))
			var answer json.RawMessage
			post(t, textPath, 200, request, &answer)
			assert.Equal(t, isDone, strings.Contains(string(answer), task.want), "%s: %s", e.Name, answer)
			assert.Contains(t, string(answer), `"problems":[]`, e.Name)
		}
	}
}
