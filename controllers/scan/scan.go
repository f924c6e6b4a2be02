// Package scan finds out what rules would do to the objects now in a cluster. It only reads. The command line and the
// standing reports share it.
//
// Run plans which lists the rules need (plan.go), reads them a page ahead (client.go), and judges each page (judge.go).
// A finding on a Pod, a ReplicaSet or a Job counts for its workload (owners.go). Findings are passed on as they come,
// and only counted (count.go). Outside the operator, a Reader supplies the installed rules and what they refer to.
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
	"k8s.io/utils/lru"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/simulate"
	"dragnet/core/store"
)

// Cluster is what a scan needs besides the objects that it lists.
type Cluster struct {
	References engine.Cluster
	// Listable holds the kinds that have the verb list.
	Listable *kube.Kinds
	// Namespaces holds all of them, or the one of Options.Namespace.
	Namespaces simulate.Objects
}

// Options says what to scan, and whom to tell.
type Options struct {
	Cluster Cluster
	// Rules all run, as each may change what a later one sees. Only those for which Reports is true have findings.
	Rules   *store.Snapshot
	Reports func(*rule.Rule) bool
	// Namespace, if set, narrows the scan to the objects in it.
	Namespace string
	// Settings says which namespaces reach Dragnet.
	Settings engine.Settings
	Now      time.Time
	// Images answers Verify rules. It may be nil if there are none.
	Images engine.Images
	// Workers is how many objects are judged at once.
	Workers int
	// MaxCostly, unless 0, is on how many objects of a namespace its own rules may be costly. On further ones they fail.
	MaxCostly int
	// Examples is how many findings each Group keeps.
	Examples int
	// Found is called for each finding, in the order of the lists. An error ends the scan.
	Found func(Finding) error
	// Progress, unless nil, is called after each page.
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

	// generating has only Generate rules, which see an object as it is stored.
	admitting, generating simulate.Pipeline
	interests             map[kube.API]*interest
	// costly holds an *atomic.Int64 for each namespace; see MaxCostly.
	costly sync.Map

	owners    map[source]owners
	workloads map[engine.Ref]*workload
	groups    map[groupKey]*Group
	// builtInRoles counts those that were left out.
	builtInRoles int
	// mu guards the gaps, which the fetching adds to as well.
	mu      sync.Mutex
	summary Summary
}

// Run scans the cluster. What it cannot list is a gap in the summary; an error means that there is no result.
func Run(ctx context.Context, client *Client, options Options) (*Summary, error) {
	s := &scan{
		Options: options, client: client,
		owners: map[source]owners{}, workloads: map[engine.Ref]*workload{}, groups: map[groupKey]*Group{},
		summary: Summary{Groups: []*Group{}, Gaps: []Gap{}, Notes: []string{}, Tallies: map[*rule.Rule]*Tally{}},
	}
	s.preparePipelines()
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
	if s.builtInRoles > 0 {
		s.note(fmt.Sprintf("%d of Kubernetes' own roles and bindings are left out, as the API server restores them", s.builtInRoles))
	}
	slices.SortFunc(s.summary.Groups, compareGroups)
	slices.SortFunc(s.summary.Gaps, compareGaps)
	return &s.summary, nil
}

func compareGaps(a, b Gap) int { return strings.Compare(a.What, b.What) }

func (s *scan) preparePipelines() {
	s.admitting = simulate.Pipeline{
		Settings: s.Settings, Rules: s.Rules, Cluster: s.Cluster.References, Images: s.Images, Now: s.Now, Secrets: engine.HideSecrets,
		Workloads: recentWorkloads{s.client, lru.New(maxRecentWorkloads)},
	}
	var generateRules []*rule.Rule
	for r := range s.Rules.All() {
		if r.Type == v1beta1.TypeGenerate && s.Reports(r) {
			generateRules = append(generateRules, r)
		}
	}
	s.generating = s.admitting
	s.generating.Rules = store.Of(s.Settings.SystemNamespace, generateRules)
}

func (s *scan) note(text string) {
	if !slices.Contains(s.summary.Notes, text) {
		s.summary.Notes = append(s.summary.Notes, text)
	}
}

// gap records that a job lacks something, also for each rule that it is for.
func (s *scan) gap(j *job, what string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gap := j.gap(what, err)
	s.summary.Gaps = append(s.summary.Gaps, gap)
	for r := range j.operations {
		if j.namespace == "" || s.covers(r, j.namespace) {
			s.summary.Tallies[r].Gaps = append(s.summary.Tallies[r].Gaps, &gap)
		}
	}
}

// batch is a page on its way to the judges.
type batch struct {
	*job
	items    [][]byte
	progress Progress
}

func (s *scan) fetch(ctx context.Context, jobs []*job, batches chan<- batch) error {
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
			s.gap(j, fmt.Sprintf("%s, after the first %d", j.source, progress.Done), err)
		case err != nil:
			s.gap(j, j.String(), err)
		}
	}
	return nil
}
