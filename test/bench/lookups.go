package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/app/operator/rulehook"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
	"dragnet/test/controlplane"
)

const (
	lookupRights = `[{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: bench-lookups},
		rules: [{apiGroups: ["", networking.k8s.io], resources: [pods, configmaps, ingresses], verbs: [list, watch]}]},
	{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: bench-lookups},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bench-lookups},
		subjects: [{kind: ServiceAccount, name: dragnet, namespace: kubemod-system}]}]`
	lookupRule = `{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {namespace: %s, name: lookup},
		spec: {type: Reject, resources: [pods], refs: [{as: it, apiVersion: v1, kind: %s, name: '{{ .Target.metadata.name }}'}],
		match: [{select: $.syntheticRefs.it.metadata.labels.banned}]}}`
	ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: %s, name: i%d},
		spec: {rules: [{host: h%[2]d.example.com}]}}`
)

// fromYAML is for the constants of this file, which are valid.
func fromYAML(format string, args ...any) *doc.Value {
	value, err := yamldoc.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err)
	}
	return value
}

// lookups measures what the rules of tenants, and the caches behind them, cost each replica.
func (b *bench) lookups(ctx context.Context) error {
	b.heading("Lookups, and the allowance of a namespace")
	rights := fromYAML(lookupRights)
	if err := b.create(ctx, rights.At(0), rights.At(1)); err != nil {
		return err
	}
	for _, measure := range []func(context.Context) error{b.largeRules, b.uniqueHosts, b.largeCache, b.manyCaches} {
		if err := measure(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) largeRules(ctx context.Context) error {
	if err := b.renew(ctx); err != nil {
		return err
	}
	var stored []*doc.Value
	for i, items := range []int{400_000, 100_000, 100_000, 100_000, 100_000} {
		modRule := fromYAML(`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {namespace: %s, name: large-%d},
			spec: {type: Patch, resources: [configmaps], match: [{select: $.never}], patch: [{op: add, path: /x, value: '[%s%[2]d]'}]}}`,
			workload.Namespace, i, strings.Repeat("1,", items))
		if err := b.install(ctx, []*doc.Value{modRule}); err == nil {
			stored = append(stored, modRule)
		} else if !strings.Contains(err.Error(), "allowance") {
			return err
		}
	}
	peak, err := peakMiB(b.dragnet.Pid())
	b.target("a namespace fills its allowance", peak, 300, "MiB", fmt.Sprintf("%d of 5 large rules are stored", len(stored)))
	return errors.Join(err, b.delete(ctx, stored...))
}

// uniqueHosts runs the library's ingress-unique-host beside more and more Ingresses.
func (b *bench) uniqueHosts(ctx context.Context) error {
	ruleFile, objectFile := filepath.Join(b.cluster.Root, "samples/library/ingress-unique-host.yaml"), b.path("ingresses.json")
	text, err := os.ReadFile(ruleFile)
	if err != nil {
		return err
	}
	modRule := []*doc.Value{fromYAML("%s", text)}
	var ingresses []*doc.Value
	var admission []cost
	var apply, scan []float64
	for _, count := range []int{50, 500, 5000} {
		stored := len(ingresses)
		for i := stored; i < count; i++ {
			ingresses = append(ingresses, fromYAML(ingress, workload.Namespace, i))
		}
		err := errors.Join(b.create(ctx, ingresses[stored:]...), os.WriteFile(objectFile, workload.List(ingresses...), 0o600))
		if err := errors.Join(err, b.install(ctx, modRule)); err != nil {
			return err
		}
		admitted, err := b.costOfIngress(ctx)
		offline, offlineErr := inTurns(b.cpuOf(ctx, "apply", "-r", ruleFile, "--objects", objectFile, objectFile),
			b.cpuOf(ctx, "scan", "-r", ruleFile))
		if err := errors.Join(err, offlineErr, b.delete(ctx, modRule...)); err != nil {
			return err
		}
		admission, apply, scan = append(admission, admitted), append(apply, offline[0]), append(scan, offline[1])
	}
	b.target("ingress-unique-host, 50 → 5,000 Ingresses", admission[2].ratio()/admission[0].ratio(), 1.5, "×",
		fmt.Sprintf("%v → %v", admission[0], admission[2]))
	growth := func(name string, cpu []float64) {
		b.target(name+", 500 → 5,000", cpu[2]/cpu[1], maxGrowth, "×", fmt.Sprintf("%.0f → %.0f ms of CPU", cpu[1], cpu[2]))
	}
	growth("the same in apply", apply)
	growth("the same in scan", scan)
	return nil
}

// costOfIngress sends one with a host that another namespace has, to know that the rule has run.
func (b *bench) costOfIngress(ctx context.Context) (cost, error) {
	review := fromYAML(`{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {uid: u, operation: CREATE, namespace: default,
		name: i7, kind: {group: networking.k8s.io, version: v1, kind: Ingress},
		resource: {group: networking.k8s.io, version: v1, resource: ingresses}, object: `+ingress+`}}`, "default", 7).JSON()
	dragnet := &traffic{client: direct(), body: review, want: "has the host", urls: []string{b.dragnet.WebhookURL() + rulehook.ValidatePath}}
	floor := &traffic{client: direct(), body: review, urls: []string{b.floorURL + "/validate"}}
	figures, err := inTurns(dragnet.cpu(ctx, b.dragnet.Pid()), floor.cpu(ctx, b.floor.Pid()))
	if err != nil {
		return cost{}, err
	}
	return cost{figures[0], figures[1]}, nil
}

// largeCache uses the Pods of the scan, if that has run.
func (b *bench) largeCache(ctx context.Context) error {
	create := func(o client.Object) error { return client.IgnoreAlreadyExists(b.client.Create(ctx, o)) }
	modRule, ruleFile := fromYAML(lookupRule, scannedNamespace, "Pod"), b.path("core-scanned.json")
	core := workload.List(workload.ModRules(scannedNamespace, workload.Core())...)
	if err := errors.Join(b.each([]*doc.Value{namespace(scannedNamespace)}, create), b.each(scannedPods(), create),
		os.WriteFile(ruleFile, core, 0o600), b.install(ctx, []*doc.Value{modRule})); err != nil {
		return err
	}
	peak := func() (float64, error) { return peakMiB(b.dragnet.Pid()) }
	f, err := inTurns(b.cpuToStart(ctx, 1, "pods"), peak, b.cpuOf(ctx, "scan", "-r", ruleFile))
	if err != nil {
		return err
	}
	b.target("start with a lookup over 10,000 Pods", f[0]/f[2], 2, "× scan", fmt.Sprintf("%.0f ms of CPU; scan %.0f ms", f[0], f[2]))
	b.target("its peak memory", f[1], 200, "MiB", "")
	return b.delete(ctx, modRule)
}

func (b *bench) manyCaches(ctx context.Context) error {
	var rules []*doc.Value
	var cpu []float64
	for _, count := range []int{300, 3000} {
		var namespaces []*doc.Value
		stored := len(rules)
		for i := stored; i < count; i++ {
			name := fmt.Sprint("cached-", i)
			namespaces, rules = append(namespaces, namespace(name)), append(rules, fromYAML(lookupRule, name, "ConfigMap"))
		}
		if err := errors.Join(b.create(ctx, namespaces...), b.install(ctx, rules[stored:])); err != nil {
			return err
		}
		used, err := b.cpuToStart(ctx, count, "configmaps")()
		if err != nil {
			return err
		}
		cpu = append(cpu, used)
	}
	goroutines, err1 := b.goroutines(ctx)
	peak, err2 := peakMiB(b.dragnet.Pid())
	b.target("start with 300 → 3,000 caches", cpu[1]/cpu[0], maxGrowth, "×",
		fmt.Sprintf("%.0f → %.0f ms of CPU, once; %.0f goroutines, %.0f MiB at most", cpu[0], cpu[1], goroutines, peak))
	return errors.Join(err1, err2, b.delete(ctx, rules...))
}

// cpuToStart restarts Dragnet, and measures the milliseconds of CPU until it is ready and has that many caches of a resource.
// A lone replica is ready after 20 seconds in any case.
func (b *bench) cpuToStart(ctx context.Context, caches int, resource string) func() (float64, error) {
	watching := func(ctx context.Context) (bool, error) {
		watches, err := b.apiCount(ctx, `apiserver_longrunning_requests\{.*resource="`+resource+`",scope="namespace".*verb="WATCH"`)
		return int(watches) >= caches, err
	}
	return func() (float64, error) {
		if err := errors.Join(b.dragnet.Stop(), b.dragnet.Start(), b.dragnet.Await(ctx, b.dragnet.Probe)); err != nil {
			return 0, err
		}
		if err := poll(ctx, time.Second, watching); err != nil {
			return 0, err
		}
		used, err := usageOf(b.dragnet.Pid())
		return float64(used.cpu / time.Millisecond), err
	}
}

// cpuOf measures the milliseconds of CPU of a command of Dragnet.
func (b *bench) cpuOf(ctx context.Context, args ...string) func() (float64, error) {
	return func() (float64, error) {
		cmd := exec.CommandContext(ctx, b.cluster.Binary, args...)
		cmd.Env = append(os.Environ(), "KUBECONFIG="+b.cluster.Kubeconfig)
		if _, err := controlplane.Output(cmd); err != nil {
			return 0, err
		}
		return float64((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()) / time.Millisecond), nil
	}
}

func (b *bench) goroutines(ctx context.Context) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+b.dragnet.MetricsAddr+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	metrics, err := io.ReadAll(response.Body)
	count, missing := numberAfter("go_goroutines", metrics)
	return count, errors.Join(err, missing, response.Body.Close())
}

// peakMiB needs Linux.
func peakMiB(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	kib, missing := numberAfter("VmHWM:", status)
	return kib / 1024, errors.Join(err, missing)
}

// numberAfter reads the line that begins with a label.
func numberAfter(label string, text []byte) (float64, error) {
	found := regexp.MustCompile(`(?m)^` + label + `\s+(\S+)`).FindSubmatch(text)
	if found == nil {
		return 0, fmt.Errorf("no line begins with %s", label)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}
