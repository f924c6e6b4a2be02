package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/test/bench/workload"
	"dragnet/test/controlplane"
	"dragnet/test/harness"
)

// bench is a control plane with Dragnet and the floor running beside it.
type bench struct {
	report
	self    string
	cluster *harness.Cluster
	config  *rest.Config
	client  client.Client
	dragnet *harness.Replica

	floor    *controlplane.Process
	floorURL string
	floorCA  []byte
}

func (b *bench) start(ctx context.Context) (err error) {
	b.self, err = os.Executable()
	if err != nil {
		return err
	}
	b.cluster, err = harness.Install(ctx)
	if err != nil {
		return err
	}
	b.config, err = clientcmd.BuildConfigFromFlags("", b.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	b.config.QPS, b.config.WarningHandler = -1, rest.NoWarnings{}
	scheme := runtime.NewScheme()
	if err := v1beta1.AddToScheme(scheme); err != nil {
		return err
	}
	b.client, err = client.New(b.config, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	b.dragnet, err = b.cluster.Serve(ctx)
	if err != nil {
		return err
	}
	return errors.Join(b.create(ctx, namespace(workload.Namespace)), b.startFloor(ctx))
}

func (b *bench) startFloor(ctx context.Context) error {
	addresses, err := controlplane.FreeAddresses(1)
	if err != nil {
		return err
	}
	var key []byte
	b.floorCA, key, err = cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(b.path("floor.crt"), b.floorCA, 0o600), os.WriteFile(b.path("floor.key"), key, 0o600)); err != nil {
		return err
	}
	b.floorURL = "https://" + addresses[0]
	b.floor, err = controlplane.StartProcess(b.path("floor.log"), b.self, "floor", addresses[0], b.path("floor.crt"), b.path("floor.key"))
	if err != nil {
		return err
	}
	return b.floor.Await(ctx, (&traffic{client: direct(), urls: []string{b.floorURL}}).send)
}

func (b *bench) stop() {
	b.floor.Kill()
	if b.dragnet != nil {
		b.dragnet.Kill()
	}
	if b.cluster != nil {
		b.cluster.Stop()
	}
}

// renew restarts Dragnet.
func (b *bench) renew(ctx context.Context) error {
	return errors.Join(b.dragnet.Stop(), b.dragnet.Start(), b.dragnet.AwaitReady(ctx))
}

func (b *bench) path(name string) string { return filepath.Join(b.cluster.Dir, name) }

func namespace(name string) *doc.Value {
	return doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString("Namespace")).
		WithPath([]string{"metadata", "name"}, doc.NewString(name))
}

func (b *bench) each(objects []*doc.Value, write func(client.Object) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for _, object := range objects {
		group.Go(func() error {
			u := &unstructured.Unstructured{}
			if err := json.Unmarshal(object.JSON(), u); err != nil {
				return err
			}
			return write(u)
		})
	}
	return group.Wait()
}

func (b *bench) create(ctx context.Context, objects ...*doc.Value) error {
	return b.each(objects, func(o client.Object) error { return b.client.Create(ctx, o) })
}

func (b *bench) delete(ctx context.Context, objects ...*doc.Value) error {
	return b.each(objects, func(o client.Object) error { return b.client.Delete(ctx, o) })
}

// install creates rules, and waits until every rule is Ready and so nothing is being written.
func (b *bench) install(ctx context.Context, rules []*doc.Value) error {
	if err := b.create(ctx, rules...); err != nil {
		return err
	}
	return b.each(rules, func(o client.Object) error {
		return b.dragnet.Await(ctx, func(ctx context.Context) error {
			var m v1beta1.ModRule
			if err := b.client.Get(ctx, client.ObjectKeyFromObject(o), &m); err != nil ||
				meta.IsStatusConditionTrue(m.Status.Conditions, v1beta1.ConditionReady) {
				return err
			}
			return fmt.Errorf("the rule %s is not Ready", o.GetName())
		})
	})
}
