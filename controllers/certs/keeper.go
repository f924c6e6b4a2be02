// Package certs issues the webhook's certificate, shares it between replicas through one Secret, and
// serves it from memory.
package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/singleton"
)

// SecretName names the Secret in the system namespace. The manager's cache must be limited to it.
const SecretName = "dragnet-certificate"

// recheck is how soon an expired certificate is noticed, as expiry sends no event.
const recheck = time.Minute

// Keeper runs on every replica. Whichever first finds the Secret unusable fills it, and all serve
// what it holds.
type Keeper struct {
	// Changed is sent after each read of the Secret.
	Changed singleton.Signal

	client  client.Client
	secret  client.ObjectKey
	host    string
	current atomic.Pointer[credentials]
	loaded  chan struct{}
}

type credentials struct {
	caPEM []byte
	leaf  *tls.Certificate
}

// NewKeeper adds to mgr a Keeper of a certificate for host, which is a DNS name or an IP address.
func NewKeeper(mgr manager.Manager, systemNamespace, host string) (*Keeper, error) {
	k := &Keeper{
		Changed: singleton.NewSignal(),
		client:  mgr.GetClient(),
		secret:  client.ObjectKey{Namespace: systemNamespace, Name: SecretName},
		host:    host,
		loaded:  make(chan struct{}),
	}
	return k, builder.ControllerManagedBy(mgr).Named("certificate").WithOptions(singleton.Options(false)).
		For(&corev1.Secret{}).WatchesRawSource(singleton.AtStart(k.secret)).Complete(k)
}

// Loaded is closed once there is a certificate to serve.
func (k *Keeper) Loaded() <-chan struct{} { return k.loaded }

// CABundle returns the PEM that clients must trust. It may be called once Loaded is closed.
func (k *Keeper) CABundle() []byte { return k.current.Load().caPEM }

// GetCertificate is for tls.Config.
func (k *Keeper) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if current := k.current.Load(); current != nil {
		return current.leaf, nil
	}
	return nil, errors.New("the certificate is not loaded")
}

// Reconcile makes the Secret usable, and only then serves from it.
func (k *Keeper) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.secret.Namespace, Name: k.secret.Name}}
	var leaf *tls.Certificate
	err := singleton.Ensure(ctx, k.client, secret, func() (err error) {
		now := time.Now()
		if leaf, err = material(secret.Data).leaf(k.host, now); err == nil {
			return nil
		}
		log.FromContext(ctx).Info("Issuing a certificate", "host", k.host)
		if secret.Data, err = material(secret.Data).reissue(k.host, now); err != nil {
			return err
		}
		leaf, err = material(secret.Data).leaf(k.host, now)
		return err
	})
	switch {
	case apierrors.IsConflict(err): // another replica was first, and the watch will bring what it wrote
	case err != nil:
		return reconcile.Result{}, fmt.Errorf("keep the Secret %s: %w", k.secret, err)
	default:
		if k.current.Swap(&credentials{caPEM: secret.Data[caCertKey], leaf: leaf}) == nil {
			close(k.loaded)
		}
		k.Changed.Send()
	}
	return reconcile.Result{RequeueAfter: recheck}, nil
}
