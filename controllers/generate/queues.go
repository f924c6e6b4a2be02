package generate

import (
	"cmp"
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/generate/fairqueue"
)

const (
	// systemEvaluators is how many system rules are evaluated at once. All other namespaces share tenantEvaluators, one
	// at most for each, which bounds the CPU that they take from admission.
	systemEvaluators, tenantEvaluators = 4, 2
	// writers is how many objects are written at once, as each waits for etcd: for system rules, and again for all others.
	writers = 16
	// The writes in one namespace can be slow, as with a webhook that hangs, and must leave writers to the others.
	systemWritersPerNamespace, tenantWritersPerNamespace = 8, 4
)

// queues holds the work on rules and on their outputs. The system namespace has its own, and so never waits for another.
type queues struct {
	rules   *fairqueue.Queue[client.ObjectKey]
	outputs *fairqueue.Queue[job]
}

func newSystemQueues() queues {
	return queues{
		rules:   fairqueue.New(systemEvaluators, 1, func(rule client.ObjectKey) string { return rule.Name }),
		outputs: fairqueue.New(writers, systemWritersPerNamespace, job.namespace),
	}
}

func newTenantQueues() queues {
	return queues{
		rules:   fairqueue.New(tenantEvaluators, 1, func(rule client.ObjectKey) string { return rule.Namespace }),
		outputs: fairqueue.New(writers, tenantWritersPerNamespace, job.namespace),
	}
}

// namespace returns that of the output. Each cluster-scoped object stands alone, as a Namespace does.
func (j job) namespace() string { return cmp.Or(j.key.Namespace, j.key.Name) }

func (c *Controller) queuesOf(rule client.ObjectKey) queues {
	if rule.Namespace == c.settings.SystemNamespace {
		return c.systemQueues
	}
	return c.tenantQueues
}

// runQueues works until ctx ends.
func (c *Controller) runQueues(ctx context.Context) error {
	var running sync.WaitGroup
	for _, q := range []queues{c.systemQueues, c.tenantQueues} {
		running.Go(func() { q.rules.Run(ctx, c.reconcileRule) })
		running.Go(func() { q.outputs.Run(ctx, c.write) })
	}
	running.Wait()
	return nil
}
