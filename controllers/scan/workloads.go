package scan

import (
	"context"
	"strings"

	"k8s.io/utils/lru"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

// A Pod that breaks a rule may be excepted through its workload, which the engine then asks for.

// maxRecentWorkloads is enough, as a list has the Pods of one workload side by side.
const maxRecentWorkloads = 64

// Workload implements engine.Workloads.
func (r *Reader) Workload(ctx context.Context, api kube.API, namespace, name string) (*doc.Value, error) {
	return r.client.Workload(ctx, api, namespace, name)
}

// Workload implements engine.Workloads.
func (c *Client) Workload(ctx context.Context, api kube.API, namespace, name string) (*doc.Value, error) {
	workload, err := c.api.Get(ctx, api.GroupVersionResource(), strings.Clone(namespace), strings.Clone(name))
	if err != nil {
		return nil, err
	}
	return workload.Value, nil
}

// recentWorkloads reads a workload once for all its Pods.
type recentWorkloads struct {
	source engine.Workloads
	recent *lru.Cache
}

type workloadAnswer struct {
	workload *doc.Value
	err      error
}

func (w recentWorkloads) Workload(ctx context.Context, api kube.API, namespace, name string) (*doc.Value, error) {
	key := api.Name + "/" + namespace + "/" + name
	cached, _ := w.recent.Get(key)
	answer, found := cached.(workloadAnswer)
	if !found {
		answer.workload, answer.err = w.source.Workload(ctx, api, namespace, name)
		w.recent.Add(key, answer)
	}
	return answer.workload, answer.err
}
