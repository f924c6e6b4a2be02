package reports

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/controllers/scan"
)

func collect(t *testing.T, all ...scan.Finding) *namespaceFindings {
	found := findings{systemNamespace: "system", byNamespace: map[string]*namespaceFindings{}}
	for _, f := range all {
		require.NoError(t, found.add(f))
	}
	return found.byNamespace["shop"]
}

func onPods(count int, rule string, effect scan.Effect, message string) (all []scan.Finding) {
	for i := range count {
		pod := scan.Object{APIVersion: "v1", Kind: "Pod", Namespace: "shop", Name: fmt.Sprint("pod-", i)}
		all = append(all, scan.Finding{Rule: rule, Action: v1beta1.Enforce, Effect: effect, Object: pod, Message: message})
	}
	return all
}

func TestAFullReportKeepsTheSystemsRejectionsAndCountsAll(t *testing.T) {
	all := slices.Concat(onPods(1000, "shop/own", scan.Reject, ""), onPods(1000, "system/a", scan.Patch, ""),
		onPods(3, "system/z", scan.Reject, ""))
	found := collect(t, all...)
	results := found.results(nil, time.Unix(1, 0))
	require.Len(t, results, maxResults)
	assert.Equal(t, []string{"system/z", "system/a", "system/a"},
		[]string{results[2].Policy, results[3].Policy, results[maxResults-1].Policy})
	assert.Equal(t, []int{1003, 1000}, []int{found.summary.Fail, found.summary.Warn})

	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	assert.Equal(t, results, collect(t, all...).results(nil, time.Unix(1, 0)), "the order of the lists does not matter")
}

func TestLongMessagesDoNotMakeAReportLarger(t *testing.T) {
	results := collect(t, onPods(maxResults, "system/a", scan.Reject, strings.Repeat("<", 1000))...).results(nil, time.Now())
	text, err := json.Marshal(results)
	require.NoError(t, err)
	assert.InDelta(t, maxResultBytes, len(text), 8<<10)
}

func TestAResultKeepsTheTimeAtWhichItWasFirstFound(t *testing.T) {
	stored := collect(t, onPods(1, "system/a", scan.Reject, "")...).results(nil, time.Unix(1, 0))
	results := collect(t, onPods(2, "system/a", scan.Reject, "")...).results(stored, time.Unix(2, 0))
	assert.Equal(t, []int64{1, 2}, []int64{results[0].Timestamp.Seconds, results[1].Timestamp.Seconds})
}
