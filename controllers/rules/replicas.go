package rules

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/controllers/registration"
	"dragnet/controllers/singleton"
)

// ReplicasLease names the Lease in the system namespace in which each replica notes the rules it has.
const ReplicasLease = "dragnet-replicas"

const (
	notePrefix = "replica.admission.kubemod.io/"

	// noteGap makes a burst of rules cost a few notes a second, and delays a lone rule little.
	noteGap = 40 * time.Millisecond
	// replicaPatience is how long a replica may be behind before it is taken for dead. It also bounds
	// each note, and the wait after one that failed.
	replicaPatience = 3 * time.Second
	firstLookGap    = 2 * time.Millisecond
)

// digest stands for a set of rules: it is the exclusive or of their hashes. As a UID and generation
// never come back, it needs no order among the watches of several namespaces.
type digest uint64

func digestOf(parts ...any) digest {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return digest(binary.BigEndian.Uint64(sum[:]))
}

func (d digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }

// Replicas lets the leader wait until every replica has a rule. There is no heartbeat: a replica writes
// only when its rules change, and one that dies is struck off when it is first missed.
type Replicas struct {
	leases coordination.LeaseInterface
	self   string
	log    logr.Logger
}

// NewReplicas takes an identity that no other replica has, and that this one keeps if it is restarted.
func NewReplicas(mgr manager.Manager, systemNamespace, identity string) (*Replicas, error) {
	api, err := coordination.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	self := notePrefix + digestOf(identity).String()
	return &Replicas{leases: api.Leases(systemNamespace), self: self, log: mgr.GetLogger().WithName("replicas")}, nil
}

// note tells the leader which rules this replica has, and reports whether that worked.
func (r *Replicas) note(ctx context.Context, loaded digest) bool {
	limited, cancel := context.WithTimeout(ctx, replicaPatience)
	defer cancel()
	notes := map[string]*string{r.self: new(loaded.String())}
	err := r.patch(limited, notes, "")
	if apierrors.IsNotFound(err) {
		_, err = r.leases.Create(limited, &coordinationv1.Lease{Name: ReplicasLease}, metav1.CreateOptions{})
		if client.IgnoreAlreadyExists(err) == nil {
			err = r.patch(limited, notes, "")
		}
	}
	if err != nil && ctx.Err() == nil {
		r.log.Error(err, "Cannot note which rules this replica has")
	}
	return err == nil
}

// follow keeps the note up to date until ctx ends, and then takes it away.
func (r *Replicas) follow(ctx context.Context, changed singleton.Signal, loaded func() digest) {
	for {
		select {
		case <-changed:
			gap := noteGap
			if !r.note(ctx, loaded()) {
				gap = replicaPatience
				changed.Send()
			}
			sleep(ctx, gap)
		case <-ctx.Done():
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_ = r.patch(ctx, map[string]*string{r.self: nil}, "") // else the leader does it
			return
		}
	}
}

// await waits until the note of every other replica is recent.
func (r *Replicas) await(ctx context.Context, recent func(note string) bool) error {
	deadline := time.Now().Add(replicaPatience)
	for gap := firstLookGap; ; gap += gap / 4 {
		lease, err := r.leases.Get(ctx, ReplicasLease, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return fmt.Errorf("learn which rules the other replicas have: %w", err)
		}
		behind := map[string]*string{}
		for replica, note := range lease.Annotations {
			if strings.HasPrefix(replica, notePrefix) && replica != r.self && !recent(note) {
				behind[replica] = nil
			}
		}
		if len(behind) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			r.log.Info("No longer waiting for replicas that do not load rules", "count", len(behind))
			return r.patch(ctx, behind, lease.ResourceVersion)
		}
		sleep(ctx, gap)
	}
}

// leaderLeaseVersion changes every few seconds while a replica leads, which only one that is ready does.
// It is empty if that cannot be told.
func (r *Replicas) leaderLeaseVersion(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, replicaPatience)
	defer cancel()
	lease, err := r.leases.Get(ctx, registration.Name, metav1.GetOptions{})
	if err != nil || lease.Spec.HolderIdentity == nil || *lease.Spec.HolderIdentity == "" {
		return ""
	}
	return lease.ResourceVersion
}

// patch removes the notes that are nil. The version may be empty.
func (r *Replicas) patch(ctx context.Context, notes map[string]*string, version string) error {
	type metadata struct {
		Annotations     map[string]*string `json:"annotations"`
		ResourceVersion string             `json:"resourceVersion,omitempty"`
	}
	body, err := json.Marshal(map[string]metadata{"metadata": {notes, version}})
	if err == nil {
		_, err = r.leases.Patch(ctx, ReplicasLease, types.MergePatchType, body, metav1.PatchOptions{})
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
