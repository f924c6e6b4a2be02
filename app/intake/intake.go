// Package intake reads JSON request bodies, within limits that bound the memory of all requests together.
package intake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
)

// Limits bounds bodies by their bytes, and by their JSON values, each of which takes some 100 bytes
// once it is parsed.
type Limits struct {
	// MaxBytes is for one body, and TotalBytes for all that are being served.
	MaxBytes, TotalBytes int64
	// MaxValues is for one body, and for all together.
	MaxValues int64
	// Free is the size up to which a body is served without being counted.
	Free int64
	// MinShare is what a counted body takes at least, which bounds their number.
	MinShare int64
	// Patience is how long a request waits for room.
	Patience time.Duration
}

// Gate is safe for concurrent use.
type Gate struct {
	limits        Limits
	bytes, values *semaphore.Weighted
}

// NewGate returns a gate with nothing under way.
func NewGate(limits Limits) *Gate {
	return &Gate{limits, semaphore.NewWeighted(limits.TotalBytes), semaphore.NewWeighted(limits.MaxValues)}
}

// Refusal is why a request is not served.
type Refusal struct {
	Status  int
	Message string
}

// Share is the room that a request holds.
type Share struct {
	gate          *Gate
	bytes, values int64
}

// Release gives the room back. It must be called once, after a refusal too.
func (s *Share) Release() {
	if s.bytes > 0 {
		s.gate.bytes.Release(s.bytes)
		s.gate.values.Release(s.values)
	}
}

// Read reads the body of r into the empty buffer body.
func (g *Gate) Read(w http.ResponseWriter, r *http.Request, body *bytes.Buffer) (Share, *Refusal) {
	share, size := Share{gate: g}, r.ContentLength
	if size > g.limits.MaxBytes {
		return share, g.tooLarge()
	}
	source := r.Body
	if size < 0 {
		size, source = g.limits.MaxBytes, http.MaxBytesReader(w, r.Body, g.limits.MaxBytes)
	}
	if size > g.limits.Free {
		if refusal := g.acquire(w, r, g.bytes, max(size, g.limits.MinShare), &share.bytes); refusal != nil {
			return share, refusal
		}
	}
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(source); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return share, g.tooLarge()
		}
		return share, &Refusal{http.StatusBadRequest, "cannot read the request: " + err.Error()}
	}
	if share.bytes == 0 {
		return share, nil
	}
	refusal := share.AddValues(w, r, countValues(body.Bytes()))
	return share, refusal
}

// AddValues takes room for more values. The share must be that of a counted body.
func (s *Share) AddValues(w http.ResponseWriter, r *http.Request, values int64) *Refusal {
	if limit := s.gate.limits.MaxValues; s.values+values > limit {
		return &Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the request has more than the limit of %d JSON values", limit)}
	}
	return s.gate.acquire(w, r, s.gate.values, values, &s.values)
}

func (g *Gate) tooLarge() *Refusal {
	return &Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than the limit of %d MiB", g.limits.MaxBytes>>20)}
}

func (g *Gate) acquire(w http.ResponseWriter, r *http.Request, room *semaphore.Weighted, amount int64, held *int64) *Refusal {
	ctx, cancel := context.WithTimeout(r.Context(), g.limits.Patience)
	defer cancel()
	if room.Acquire(ctx, amount) != nil {
		w.Header().Set("Retry-After", "1")
		return &Refusal{http.StatusTooManyRequests, "too many requests at once: try again in a second"}
	}
	*held += amount
	return nil
}

// countValues returns at least the number of values in a JSON text.
func countValues(data []byte) int64 {
	// Counting the punctuation inside strings too is many times faster, and mostly near enough.
	const few = 50_000
	count := 1 + bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("{"))
	if count <= few {
		return int64(count)
	}
	count = 1
	for i, quoted := 0, false; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			count++
		}
	}
	return int64(count)
}
