// Package telemetry reports what admission does: as Prometheus metrics, as Events on the rules and on
// workloads, and in the log. It keeps nothing for a request, and passes on no text of an object but its kind and name.
package telemetry

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// maxRules bounds the series of one replica. Further rules are counted together, with empty labels.
const maxRules = 2000

// counted lists the outcomes that have a series. Unchanged has none, as that is also what a reinvoked
// Patch rule reports.
var counted = [...]engine.Status{engine.Patched, engine.Rejected, engine.Failed, engine.Exempt, engine.WouldPatch, engine.WouldReject}

// tally is what is kept for one rule, by the index of an outcome in counted.
type tally struct {
	counts [len(counted)]atomic.Uint64
	events [len(counted)]*rate.Limiter
}

func newTally() *tally {
	var t tally
	for i := range t.events {
		t.events[i] = rate.NewLimiter(rate.Every(ruleEventInterval), ruleEventBurst)
	}
	return &t
}

// Observer implements rulehook.Observer and prometheus.Collector.
type Observer struct {
	rules     *store.Store
	notices   chan notice
	workloads *workloadEvents

	mu       sync.RWMutex
	tallies  map[string]*tally // by the rule's ID
	overflow *tally

	outcomes             *prometheus.Desc
	loaded               prometheus.GaugeFunc
	dropped              prometheus.Counter
	refused              *prometheus.CounterVec
	durations            *prometheus.HistogramVec
	mutating, validating phase
}

// phase holds the series of durations, so that a request looks none up.
type phase struct{ allowed, denied prometheus.Observer }

// NewObserver returns an Observer of the rules in the store. It must be Run.
func NewObserver(rules *store.Store) *Observer {
	o := &Observer{
		rules: rules, notices: make(chan notice, maxNotices), tallies: map[string]*tally{}, overflow: newTally(),
		workloads: newWorkloadEvents(),
		outcomes: prometheus.NewDesc("dragnet_rule_outcomes_total", "Requests by the rule that acted on them, and how.",
			[]string{"rule_namespace", "rule", "outcome"}, nil),
		loaded: prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "dragnet_rules", Help: "Valid rules that are loaded."},
			func() float64 { return float64(rules.Snapshot().Len()) }),
		dropped: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "dragnet_events_dropped_total", Help: "Events that were not sent because too many were waiting.",
		}),
		refused: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dragnet_admission_refused_total", Help: "Calls that got an HTTP error instead of a verdict.",
		}, []string{"code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dragnet_admission_duration_seconds", Help: "Time from the start of a call to its answer.",
			Buckets: []float64{25e-6, 50e-6, 100e-6, 250e-6, 500e-6, .001, .0025, .005, .01, .025, .1, .25, 1, 5},
		}, []string{"phase", "result"}),
	}
	series := func(name string) phase {
		return phase{o.durations.WithLabelValues(name, "allowed"), o.durations.WithLabelValues(name, "denied")}
	}
	o.mutating, o.validating = series("mutating"), series("validating")
	return o
}

// Observe never waits. It allocates only for a rule's first outcome, and for an Event.
func (o *Observer) Observe(req *engine.Request, result *engine.Result, elapsed time.Duration) {
	p, denied := &o.mutating, len(result.Rejections) > 0
	if req.RejectOnly {
		p = &o.validating
	}
	if denied {
		p.denied.Observe(elapsed.Seconds())
	} else {
		p.allowed.Observe(elapsed.Seconds())
	}

	if o.workloads.observe(req, result) {
		o.dropped.Inc()
	}
	for i := range result.Outcomes {
		outcome := &result.Outcomes[i]
		kind := slices.Index(counted[:], outcome.Status)
		// Verify and some Reject rules run in both calls, and count in the last one that the request gets to.
		repeats := outcome.Type == v1beta1.TypeReject || outcome.Type == v1beta1.TypeVerify && outcome.Status != engine.Patched
		if kind < 0 || repeats && !req.RejectOnly && !denied {
			continue
		}
		t := o.tally(outcome.Rule)
		t.counts[kind].Add(1)
		if deservesEvent(req, result, outcome.Status) && t.events[kind].Allow() {
			o.enqueue(newNotice(req, result, outcome))
		}
	}
}

// Refused counts a call that got an HTTP error.
func (o *Observer) Refused(status int) { o.refused.WithLabelValues(strconv.Itoa(status)).Inc() }

func (o *Observer) tally(r *rule.Rule) *tally {
	o.mu.RLock()
	t, full := o.tallies[r.ID()], len(o.tallies) >= maxRules
	o.mu.RUnlock()
	if t != nil {
		return t
	}
	if full {
		return o.overflow
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tallies[r.ID()] == nil {
		o.tallies[r.ID()] = newTally()
	}
	return o.tallies[r.ID()]
}

// live forgets the rules that are gone, and returns the others. Requests wait only for a copy of the map.
func (o *Observer) live() map[string]*tally {
	o.mu.RLock()
	tallies := maps.Clone(o.tallies)
	o.mu.RUnlock()
	rules := o.rules.Snapshot()
	for id := range tallies {
		if namespace, name, _ := strings.Cut(id, "/"); rules.Get(namespace, name) == nil {
			delete(tallies, id)
			o.mu.Lock()
			delete(o.tallies, id)
			o.mu.Unlock()
		}
	}
	return tallies
}

// Describe implements prometheus.Collector.
func (o *Observer) Describe(out chan<- *prometheus.Desc) {
	out <- o.outcomes
	for _, c := range o.collectors() {
		c.Describe(out)
	}
}

// Collect implements prometheus.Collector.
func (o *Observer) Collect(out chan<- prometheus.Metric) {
	tallies := o.live()
	tallies["/"] = o.overflow
	for id, t := range tallies {
		namespace, name, _ := strings.Cut(id, "/")
		for i, status := range counted {
			if n := t.counts[i].Load(); n > 0 {
				outcome := strings.Replace(strings.ToLower(string(status)), "would", "would_", 1)
				out <- prometheus.MustNewConstMetric(o.outcomes, prometheus.CounterValue, float64(n), namespace, name, outcome)
			}
		}
	}
	for _, c := range o.collectors() {
		c.Collect(out)
	}
}

func (o *Observer) collectors() []prometheus.Collector {
	return []prometheus.Collector{o.loaded, o.dropped, o.refused, o.durations}
}
