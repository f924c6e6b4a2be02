package reports

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	"dragnet/controllers/scan"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
	"dragnet/core/simulate"
	"dragnet/core/store"
)

// scan brings the reports of one namespace, or of all, up to date.
func (c *Controller) scan(ctx context.Context, current *store.Snapshot, namespace string) error {
	owner, err := c.cluster.Client.Get(ctx, clusterRoles, "", v1beta1.InstallationName)
	if apierrors.IsNotFound(err) {
		return nil // Dragnet is being removed
	}
	if err != nil {
		return fmt.Errorf("read Dragnet's ClusterRole: %w", err)
	}
	found, start := findings{systemNamespace: c.SystemNamespace, byNamespace: map[string]*namespaceFindings{}}, time.Now()
	listable := c.cluster.Listable()
	summary, err := scan.Run(ctx, c.client, scan.Options{
		Cluster: scan.Cluster{References: c.cluster, Listable: listable, Namespaces: c.namespaces(namespace)},
		Rules:   current, Reports: func(r *rule.Rule) bool { return c.Interval > 0 && isReported(r) },
		Namespace: namespace, Settings: c.Settings, Images: c.Images, Now: start, Workers: 1, MaxCostly: maxCostly, Found: found.add,
	})
	if err != nil {
		return err
	}
	var failure error
	if i := slices.IndexFunc(summary.Gaps, func(gap scan.Gap) bool { return !gap.Forbidden }); i >= 0 {
		// The reason may quote an object.
		failure = fmt.Errorf("cannot read %s", summary.Gaps[i].What)
	}
	// One lost request must not take findings out of the reports.
	if failure != nil && c.failures == 0 {
		return failure
	}
	c.noteForbidden(namespace, summary.Gaps)
	w := writer{client: c.cluster.Client, settings: c.Settings, served: listable, owner: owner.UID, now: start}
	err = w.write(ctx, namespace, c.withoutTerminating(found.byNamespace))
	// Whoever sees the counts finds the reports that go with them.
	c.setResults(current, namespace, summary.Tallies, start)
	return errors.Join(failure, err)
}

func (c *Controller) noteForbidden(namespace string, gaps []scan.Gap) {
	if namespace == metav1.NamespaceAll {
		c.forbidden.Clear()
	}
	for _, gap := range gaps {
		if gap.Forbidden {
			c.forbidden.Insert(gap.Source)
		}
	}
	c.nextProbe = time.Now().Add(minRetry)
}

// namespaces returns the Namespace of that name, or all.
func (c *Controller) namespaces(name string) simulate.Objects {
	var found []*doc.Value
	for _, namespace := range c.cluster.Namespaces.List("") {
		if name == metav1.NamespaceAll || name == namespace.Name {
			found = append(found, namespace.Value)
		}
	}
	return simulate.SortObjects(found)
}

// withoutTerminating leaves out the namespaces in which nothing can be created.
func (c *Controller) withoutTerminating(found map[string]*namespaceFindings) map[string]*namespaceFindings {
	for name := range found {
		if guard.Terminating(c.cluster.CachedNamespace(name)) {
			delete(found, name)
		}
	}
	return found
}
