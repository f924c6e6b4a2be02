package certs

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// world is a Secret, a registration that follows it three seconds late, and some replicas.
type world struct {
	now       time.Time
	secret    material
	published [][]byte
	replicas  []*rotation
	// supplied is the certificate of each replica that does not issue its own.
	supplied [2]material
}

func newReplica() *rotation {
	return &rotation{host: service, settle: 5 * time.Second, overlap: 20 * time.Second}
}

// run checks each second that an API server which is two seconds behind trusts every replica.
func (w *world) run(t *testing.T, seconds int) {
	for range seconds {
		w.now = w.now.Add(time.Second)
		at := func(lag int) registered {
			if len(w.published) < lag {
				return nil
			}
			return registered{w.published[len(w.published)-lag]}
		}
		var serving *credentials
		for i, r := range w.replicas {
			var err error
			if w.supplied[i] == nil {
				w.secret, _, err = r.next(w.secret, w.now)
				require.NoError(t, err)
			} else {
				w.secret, _ = r.follow(w.secret, w.supplied[i], w.now)
			}
			r.copied = w.supplied[i]
			serving, err = r.choose(w.secret, at(3), w.now)
			require.NoError(t, err)
			require.True(t, at(3).trust(serving.leaf, w.now) && at(5).trust(serving.leaf, w.now))
		}
		w.published = append(w.published, serving.caPEM)
	}
}

func TestEveryReplicaStaysTrustedThroughARotation(t *testing.T) {
	for name, cause := range map[string]func(*testing.T, *world){
		"near expiry": func(_ *testing.T, w *world) { w.now = w.now.Add(lifetime - renewBefore) },
		"deleted":     func(_ *testing.T, w *world) { w.secret = nil },
		"damaged": func(_ *testing.T, w *world) {
			w.secret = material{"tls.crt": []byte("x"), "previous-ca.crt": []byte("y")}
		},
		"deleted twice": func(t *testing.T, w *world) {
			w.secret = nil
			w.run(t, 4)
			w.secret = nil
		},
		"a replica starts half-way": func(t *testing.T, w *world) {
			w.secret = nil
			w.run(t, 1)
			w.replicas[0] = newReplica()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{now: time.Now(), replicas: []*rotation{newReplica(), newReplica()}}
			w.run(t, 6)
			old := w.secret[caCertKey]
			cause(t, w)
			w.run(t, 30)
			assert.False(t, bytes.Contains(w.published[len(w.published)-1], old), "the old CA is dropped")
			assert.Empty(t, w.secret.previous())
		})
	}
}
