// Package scan finds out what rules would do to the objects now in a cluster. It only reads.
//
// Run plans which lists the rules need (plan.go), reads them a page ahead (client.go), and judges each
// page on all processors (judge.go). Findings are passed on as they come and only counted, so memory
// does not grow with the number of objects, except for the kinds that rules refer to (references.go).
package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/simulate"
	"dragnet/core/store"
)

// Options says what to scan, and whom to tell.
type Options struct {
	// Rules, if nil, are the installed ones.
	Rules []*rule.Rule
	// Namespace, if set, narrows the scan to the objects in it.
	Namespace string
	// Settings says which namespaces reach Dragnet.
	Settings engine.Settings
	Now      time.Time
	// Examples is how many findings each Group keeps.
	Examples int
	// Found is called for each finding, in the order of the lists. An error ends the scan.
	Found func(Finding) error
	// Progress is called after each page.
	Progress func(Progress)
}

// Progress is how far a scan has come.
type Progress struct {
	// List counts from 0 to Lists-1, and What names it.
	List, Lists int
	What        string
	// Done counts the objects of that list, and Total is the API server's estimate of them all.
	Done, Total int
}

type scan struct {
	Options
	client *Client

	kinds      *kube.Kinds
	pipeline   simulate.Pipeline
	references *references

	groups map[groupKey]*Group
	// mu guards the gaps of the summary, which lookups add to.
	mu      sync.Mutex
	summary Summary
}

// Run scans the cluster. What it cannot list is a gap in the summary; an error means that there is no result.
func Run(ctx context.Context, client *Client, options Options) (*Summary, error) {
	s := &scan{Options: options, client: client, groups: map[groupKey]*Group{}}
	s.summary = Summary{Groups: []*Group{}, Gaps: []Gap{}, Notes: []string{}}
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	jobs := s.plan()
	parts, ctx := errgroup.WithContext(ctx)
	batches := make(chan batch)
	parts.Go(func() error {
		defer close(batches)
		return s.fetch(ctx, jobs, batches)
	})
	parts.Go(func() error {
		for b := range batches {
			if err := s.judgePage(ctx, b); err != nil {
				return err
			}
		}
		return nil
	})
	if err := parts.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(s.summary.Groups, compareGroups)
	slices.SortFunc(s.summary.Gaps, func(a, b Gap) int { return strings.Compare(a.What, b.What) })
	return &s.summary, nil
}

func (s *scan) prepare(ctx context.Context) error {
	served, err := cluster.Discover(ctx, s.client.discovery)
	if err != nil {
		return fmt.Errorf("cannot read the API server's discovery: %w", err)
	}
	s.kinds = kube.NewKinds(served.APIs("list")).WithDefinitions((&cluster.Definitions{Client: s.client.api}).Of)
	for version := range served.Down {
		s.note("the API " + version.String() + " is down, so its kinds are not scanned")
	}
	slices.Sort(s.summary.Notes)
	s.references, err = s.newReferences(ctx)
	if err == nil && s.Rules == nil {
		s.Rules, err = s.installedRules(ctx)
	}
	rules := store.New(s.Settings.SystemNamespace)
	rules.Put(slices.DeleteFunc(slices.Clone(s.Rules), func(r *rule.Rule) bool {
		if r.Type == v1beta1.TypeGenerate {
			s.leaveOut(r, "it neither patches nor rejects")
		}
		return r.Type == v1beta1.TypeGenerate
	})...)
	s.pipeline = simulate.Pipeline{Settings: s.Settings, Rules: rules.Snapshot(), Cluster: s.references, Now: s.Now}
	s.pipeline.Secrets = engine.HideSecrets
	return err
}

func (s *scan) note(text string) { s.summary.Notes = append(s.summary.Notes, text) }

func (s *scan) gap(what string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary.Gaps = append(s.summary.Gaps, Gap{what, err.Error()})
}

// batch is a page on its way to the judges.
type batch struct {
	job
	items    [][]byte
	progress Progress
}

func (s *scan) fetch(ctx context.Context, jobs []job, batches chan<- batch) error {
	for i, j := range jobs {
		progress := Progress{List: i, Lists: len(jobs), What: j.String()}
		err := s.client.pages(ctx, j.source, func(p cluster.Page) error {
			progress.Done += len(p.Items)
			progress.Total = progress.Done + p.Remaining
			select {
			case batches <- batch{j, p.Items, progress}:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case apierrors.IsUnauthorized(err): // every other list would fail too
			return fmt.Errorf("cannot list %s: %w", j.source, err)
		case err != nil && progress.Done > 0:
			s.gap(fmt.Sprintf("%s, after the first %d", j.source, progress.Done), err)
		case err != nil:
			s.gap(j.String(), err)
		}
	}
	return nil
}
