// Package certs issues and rotates the webhook's certificate or follows a supplied one, shares it between
// replicas through one Secret, and serves it from memory.
package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/singleton"
)

// SecretName names the Secret in the system namespace. The manager's cache must be limited to it.
const SecretName = "dragnet-certificate"

const (
	// recheck is how soon a certificate is found due for renewal, as time sends no event.
	recheck = time.Minute
	// maxSettle is the time that every API server gets to see a new CA, since none says when it has.
	maxSettle = 10 * time.Second
)

// Settings configures a Keeper.
type Settings struct {
	SystemNamespace string
	// Host is a DNS name or an IP address.
	Host string
	// Configurations is the name of the two webhook configurations that get the CABundle.
	Configurations string
	// Overlap is how long an old CA stays registered beside its successor.
	Overlap time.Duration
	// Source names a TLS Secret in the system namespace that someone else keeps. If it is empty, Dragnet issues the certificate.
	Source string
}

// Keeper runs on every replica. Whichever first finds that the Secret needs a change makes it.
type Keeper struct {
	// Changed is sent when the CABundle is loaded, and when it changes.
	Changed singleton.Signal

	client         client.Client
	live           client.Reader
	secret, source client.ObjectKey
	configurations client.ObjectKey
	rotation       rotation
	current        atomic.Pointer[credentials]
	loaded         chan struct{}
}

type credentials struct {
	caPEM []byte
	leaf  *tls.Certificate
}

// NewKeeper adds a Keeper to mgr.
func NewKeeper(mgr manager.Manager, s Settings) (*Keeper, error) {
	k := &Keeper{
		Changed:        singleton.NewSignal(),
		client:         mgr.GetClient(),
		secret:         client.ObjectKey{Namespace: s.SystemNamespace, Name: SecretName},
		live:           mgr.GetAPIReader(),
		source:         client.ObjectKey{Namespace: s.SystemNamespace, Name: s.Source},
		configurations: client.ObjectKey{Name: s.Configurations},
		rotation:       rotation{host: s.Host, overlap: s.Overlap, settle: min(maxSettle, s.Overlap/3)},
		loaded:         make(chan struct{}),
	}
	again := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: k.secret}}
	})
	return k, builder.ControllerManagedBy(mgr).Named("certificate").WithOptions(singleton.Options(false)).
		For(&corev1.Secret{}).WatchesRawSource(singleton.AtStart(k.secret)).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, again).
		Watches(&admissionv1.ValidatingWebhookConfiguration{}, again).Complete(k)
}

// Loaded is closed once there is a certificate to serve.
func (k *Keeper) Loaded() <-chan struct{} { return k.loaded }

// CABundle returns the PEM that clients must trust. It may be called once Loaded is closed.
func (k *Keeper) CABundle() []byte { return k.current.Load().caPEM }

// Expiry returns the end of the certificate that is served. It is false before there is one.
func (k *Keeper) Expiry() (time.Time, bool) {
	if current := k.current.Load(); current != nil {
		return current.leaf.Leaf.NotAfter, true
	}
	return time.Time{}, false
}

// GetCertificate is for tls.Config.
func (k *Keeper) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if current := k.current.Load(); current != nil {
		return current.leaf, nil
	}
	return nil, errors.New("the certificate is not loaded")
}

// Reconcile brings the Secret up to date, and only then serves from it.
func (k *Keeper) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	secret := &corev1.Secret{Namespace: k.secret.Namespace, Name: k.secret.Name}
	var stored, supplied material
	var change string
	err := singleton.Ensure(ctx, k.client, secret, func() (err error) {
		stored = secret.Data
		if k.source.Name == "" {
			secret.Data, change, err = k.rotation.next(stored, time.Now())
			return err
		}
		supplied, err = k.readSupplied(ctx, stored)
		if err == nil {
			secret.Data, change = k.rotation.follow(stored, supplied, time.Now())
		}
		return err
	})
	switch {
	case apierrors.IsConflict(err): // another replica was first, and the watch will bring what it wrote
		return reconcile.Result{RequeueAfter: recheck}, nil
	case err != nil && k.source.Name != "" && supplied == nil && k.current.Load() == nil:
		// The replica stays unready, so that a rolling update to a wrong Secret stops.
		return reconcile.Result{}, err
	case err != nil:
		// A certificate whose renewal fails is still good to serve.
		_ = k.serve(ctx, stored)
		return reconcile.Result{}, fmt.Errorf("keep the Secret %s: %w", k.secret, err)
	case change != "":
		log.FromContext(ctx).Info(change, "host", k.rotation.host)
	}
	k.rotation.copied = supplied
	if err := k.serve(ctx, secret.Data); err != nil {
		return reconcile.Result{}, err
	}
	switch {
	case !k.rotation.trustedFor(k.rotation.overlap, time.Now()) || len(material(secret.Data).previous()) > 0:
		return reconcile.Result{RequeueAfter: k.rotation.settle / 4}, nil
	case k.source.Name != "":
		// The cache is limited to one name, so the source is polled.
		return reconcile.Result{RequeueAfter: k.rotation.settle}, nil
	}
	return reconcile.Result{RequeueAfter: recheck}, nil
}

func (k *Keeper) serve(ctx context.Context, stored material) error {
	webhooks, err := k.registered(ctx)
	if err != nil {
		return err
	}
	chosen, err := k.rotation.choose(stored, webhooks, time.Now())
	if err != nil {
		return err
	}
	before := k.current.Swap(chosen)
	if before == nil {
		close(k.loaded)
	}
	if before == nil || !bytes.Equal(before.caPEM, chosen.caPEM) {
		k.Changed.Send()
	}
	return nil
}

func (k *Keeper) registered(ctx context.Context) (registered, error) {
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	for _, configuration := range []client.Object{&mutating, &validating} {
		if err := k.client.Get(ctx, k.configurations, configuration, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	var bundles registered
	for _, w := range mutating.Webhooks {
		bundles = append(bundles, w.ClientConfig.CABundle)
	}
	for _, w := range validating.Webhooks {
		bundles = append(bundles, w.ClientConfig.CABundle)
	}
	return slices.CompactFunc(bundles, bytes.Equal), nil
}
