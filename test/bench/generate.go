package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/yamldoc"
)

const (
	generatedNamespaces = 1000
	// plainWriters is as many applies at once as Dragnet makes.
	plainWriters = 16

	generateRights = `[{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: bench-generate},
		rules: [{apiGroups: ["", networking.k8s.io], resources: [resourcequotas, configmaps, networkpolicies],
		verbs: [get, list, watch, create, patch, delete]}]},
		{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: bench-generate},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bench-generate},
		subjects: [{kind: ServiceAccount, name: dragnet, namespace: kubemod-system}]}]`
	generatedObjects = `[
		{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: %[1]s},
		spec: {podSelector: {}, policyTypes: [Ingress, Egress], ingress: [{}],
			egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}, {podSelector: {}}]}, {ports: [{protocol: UDP, port: 53}]}]}},
		{apiVersion: v1, kind: ResourceQuota, metadata: {name: %[1]s}, spec: {hard: {requests.cpu: "8", requests.memory: 16Gi}}},
		{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}, data: {namespace: '%[2]s'}}]`

	generatedWrites = `apiserver_request_total\{.*dry_run="".*resource="(?:networkpolicies|resourcequotas|namespaces|modrules)"` +
		`.*verb="(?:APPLY|PATCH|PUT|POST|DELETE)"`
)

// generate measures a rule that gives 1,000 namespaces three objects each.
func (b *bench) generate(ctx context.Context) error {
	b.heading("Generate: 1,000 namespaces with three objects each")
	api, err := dynamic.NewForConfig(b.config)
	rights, rightsErr := yamldoc.Parse(generateRights)
	if err := errors.Join(err, rightsErr); err != nil {
		return err
	}
	setup, names := []*doc.Value{rights.At(0), rights.At(1)}, make([]string, generatedNamespaces)
	for i := range names {
		names[i] = fmt.Sprint("profiled-", i)
		setup = append(setup, profiledNamespace(names[i]))
	}
	if err := b.create(ctx, setup...); err != nil {
		return err
	}

	// The two take turns, under new names each time.
	var plain, generated []float64
	var modRule *doc.Value
	for round := range 3 {
		if modRule != nil {
			err = b.deleteAndAwait(ctx, modRule)
		}
		byClient, err1 := secondsOf(func() error { return applyPlainly(ctx, api, names, fmt.Sprint("plain-", round)) })
		modRule, rightsErr = generateRule(fmt.Sprint("generated-", round))
		if err := errors.Join(err, err1, rightsErr); err != nil {
			return err
		}
		byRule, err := secondsOf(func() error { return b.converge(ctx, modRule) })
		if err != nil {
			return err
		}
		plain, generated = append(plain, byClient), append(generated, byRule)
	}
	b.target("created until all in sync", median(generated)/median(plain), 1.5, "×",
		fmt.Sprintf("%.1f s; a plain client %.1f s", median(generated), median(plain)))

	if err := errors.Join(b.drift(ctx, api, names, "generated-2"), b.atRest(ctx, api, names[0]),
		b.onlyGeneratedCached(ctx, api), b.besideSlowRules(ctx, api)); err != nil {
		return err
	}
	return b.deleteAndAwait(ctx, modRule)
}

func profiledNamespace(name string) *doc.Value {
	return namespace(name).WithPath([]string{"metadata", "labels", "profiled"}, doc.NewString("true"))
}

func secondsOf(do func() error) (seconds float64, err error) {
	start := time.Now()
	err = do()
	return time.Since(start).Seconds(), err
}

func generateRule(name string) (*doc.Value, error) {
	objects, err := yamldoc.Parse(fmt.Sprintf(generatedObjects, name, "{{ .Target.metadata.name }}"))
	modRule, ruleErr := yamldoc.Parse(`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule,
		metadata: {namespace: kubemod-system, name: ` + name + `},
		spec: {type: Generate, match: [{select: $.kind, matchValue: Namespace}, {select: $.metadata.labels.profiled}]}}`)
	var entries []*doc.Value
	for _, object := range objects.Members() {
		entries = append(entries, doc.NewObject().With("object", object.Value))
	}
	return modRule.WithPath([]string{"spec", "generate"}, doc.NewList(entries...)), errors.Join(err, ruleErr)
}

func resourceOf(api dynamic.Interface, group, kind, namespace string) dynamic.ResourceInterface {
	return api.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: kube.Plural(kind)}).Namespace(namespace)
}

func applyPlainly(ctx context.Context, api dynamic.Interface, namespaces []string, name string) error {
	var group errgroup.Group
	group.SetLimit(plainWriters)
	for _, namespace := range namespaces {
		objects, err := yamldoc.Parse(fmt.Sprintf(generatedObjects, name, namespace))
		if err != nil {
			return err
		}
		for _, object := range objects.Members() {
			group.Go(func() error {
				ref := engine.RefOf(object.Value)
				_, err := resourceOf(api, ref.Group, ref.Kind, namespace).
					Patch(ctx, name, types.ApplyPatchType, object.Value.JSON(), metav1.PatchOptions{FieldManager: "plain"})
				return err
			})
		}
	}
	return group.Wait()
}

// poll calls done every few milliseconds, for at most five minutes.
func poll(ctx context.Context, gap time.Duration, done func(context.Context) (bool, error)) error {
	return wait.PollUntilContextTimeout(ctx, gap, 5*time.Minute, true, done)
}

func keyOf(object *doc.Value) client.ObjectKey {
	ref := engine.RefOf(object)
	return client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
}

func (b *bench) converge(ctx context.Context, modRule *doc.Value) error {
	if err := b.create(ctx, modRule); err != nil {
		return err
	}
	return poll(ctx, 50*time.Millisecond, func(ctx context.Context) (bool, error) {
		var m v1beta1.ModRule
		err := b.client.Get(ctx, keyOf(modRule), &m)
		return m.Status.Generate != nil && m.Status.Generate.InSync == generatedNamespaces, err
	})
}

func (b *bench) deleteAndAwait(ctx context.Context, modRule *doc.Value) error {
	if err := b.delete(ctx, modRule); err != nil {
		return err
	}
	return poll(ctx, 50*time.Millisecond, func(ctx context.Context) (bool, error) {
		err := b.client.Get(ctx, keyOf(modRule), &v1beta1.ModRule{})
		return err != nil, client.IgnoreNotFound(err)
	})
}

// repair deletes a policy, and returns the seconds until it is back.
func repair(ctx context.Context, api dynamic.Interface, namespace, name string) (float64, error) {
	policies := resourceOf(api, "networking.k8s.io", "NetworkPolicy", namespace)
	return secondsOf(func() error {
		return errors.Join(policies.Delete(ctx, name, metav1.DeleteOptions{}), awaitPolicy(ctx, api, namespace, name))
	})
}

func awaitPolicy(ctx context.Context, api dynamic.Interface, namespace, name string) error {
	return poll(ctx, 2*time.Millisecond, func(ctx context.Context) (bool, error) {
		_, err := resourceOf(api, "networking.k8s.io", "NetworkPolicy", namespace).Get(ctx, name, metav1.GetOptions{})
		return err == nil, client.IgnoreNotFound(err)
	})
}

func (b *bench) drift(ctx context.Context, api dynamic.Interface, namespaces []string, name string) error {
	var waits []float64
	for _, namespace := range namespaces[:51] {
		seconds, err := repair(ctx, api, namespace, name)
		if err != nil {
			return err
		}
		waits = append(waits, seconds*1000)
	}
	b.target("a deleted object is back", slices.Max(waits), 1000, "ms",
		fmt.Sprintf("the slowest of %d; median %.0f ms", len(waits), median(waits)))
	return nil
}

// besideSlowRules times the objects of new namespaces while ten rules of another each have 200 passwords to hash.
func (b *bench) besideSlowRules(ctx context.Context, api dynamic.Interface) error {
	const slowRules, slowTargets = 10, 200
	slow, err := yamldoc.Parse(`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {namespace: profiled-1},
		spec: {type: Generate, match: [{select: $.kind, matchValue: ConfigMap}],
		generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: 'x-{{ bcrypt "a" | len }}'}}}]}}`)
	configMap, configMapErr := yamldoc.Parse(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: profiled-1}}`)
	if err := errors.Join(err, configMapErr); err != nil {
		return err
	}
	rules := numbered(slow, slowRules)
	if err := errors.Join(b.create(ctx, numbered(configMap, slowTargets)...), b.create(ctx, rules...)); err != nil {
		return err
	}
	time.Sleep(3 * time.Second)
	var waits []float64
	for i := range 11 {
		name := fmt.Sprint("beside-slow-", i)
		seconds, err := secondsOf(func() error {
			return errors.Join(b.create(ctx, profiledNamespace(name)), awaitPolicy(ctx, api, name, "generated-2"))
		})
		if err != nil {
			return err
		}
		waits = append(waits, seconds*1000)
	}
	b.target("a new namespace's object, beside slow rules", slices.Max(waits), 1000, "ms",
		fmt.Sprintf("the slowest of %d; median %.0f ms", len(waits), median(waits)))
	for _, r := range rules {
		err = errors.Join(err, b.deleteAndAwait(ctx, r))
	}
	return err
}

func numbered(object *doc.Value, count int) (copies []*doc.Value) {
	for i := range count {
		copies = append(copies, object.WithPath([]string{"metadata", "name"}, doc.NewString(fmt.Sprint("slow-", i))))
	}
	return copies
}

// atRest counts writes. After the restart it has one object repaired, to know that the new process is at work.
func (b *bench) atRest(ctx context.Context, api dynamic.Interface, namespace string) error {
	const watched, ofTheRepair = 5 * time.Second, 2
	time.Sleep(time.Second)
	start, err1 := b.apiCount(ctx, generatedWrites)
	time.Sleep(watched)
	steady, err2 := b.apiCount(ctx, generatedWrites)
	if err := errors.Join(err1, err2, b.renew(ctx)); err != nil {
		return err
	}
	_, err1 = repair(ctx, api, namespace, "generated-2")
	time.Sleep(watched)
	restarted, err2 := b.apiCount(ctx, generatedWrites)
	b.target("writes in the steady state", steady-start, 0, "", "")
	b.target("writes after a restart", restarted-steady-ofTheRepair, 0, "", "")
	return errors.Join(err1, err2)
}

// onlyGeneratedCached has the API server count the events that it sends while others write a generated kind.
func (b *bench) onlyGeneratedCached(ctx context.Context, api dynamic.Interface) error {
	const events = `apiserver_watch_events_total\{.*(?:NetworkPolicy|networkpolicies)`
	before, err1 := b.apiCount(ctx, events)
	err2 := applyPlainly(ctx, api, []string{"profiled-0", "profiled-1", "profiled-2"}, "bystander")
	_, err3 := repair(ctx, api, "profiled-0", "generated-2")
	time.Sleep(time.Second)
	after, err4 := b.apiCount(ctx, events)
	const ofTheRepair = 2
	b.target("others' objects sent to Dragnet's caches", math.Abs(after-before-ofTheRepair), 0, "", "")
	return errors.Join(err1, err2, err3, err4)
}
