// Package bodylimit reads JSON request bodies, within limits that bound the memory of all requests together.
package bodylimit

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
	// ExtraValues is what all together may have beyond MaxValues, so that the largest body does not keep all others waiting.
	ExtraValues int64
	// UncountedBytes is the size up to which a body is served without a reservation. With -1, every body needs one.
	UncountedBytes int64
	// MinReservation is the least number of bytes that a counted body reserves, which bounds the number of such bodies.
	MinReservation int64
	// MaxWait is how long a request waits for others to release their reservations.
	MaxWait time.Duration
}

// Limiter is safe for concurrent use.
type Limiter struct {
	limits        Limits
	bytes, values *semaphore.Weighted
}

// New returns a limiter with nothing reserved.
func New(limits Limits) *Limiter {
	return &Limiter{limits, semaphore.NewWeighted(limits.TotalBytes), semaphore.NewWeighted(limits.MaxValues + limits.ExtraValues)}
}

// Refusal is the HTTP error for a request that is not served.
type Refusal struct {
	Status  int
	Message string
}

// Reservation is the part of the limits that one request holds.
type Reservation struct {
	limiter       *Limiter
	bytes, values int64
}

// Release ends the reservation. It must be called once, after a refusal too.
func (res *Reservation) Release() {
	if res.bytes > 0 {
		res.limiter.bytes.Release(res.bytes)
	}
	if res.values > 0 {
		res.limiter.values.Release(res.values)
	}
}

// Read reads the body of r into the empty buffer body.
func (l *Limiter) Read(w http.ResponseWriter, r *http.Request, body *bytes.Buffer) (Reservation, *Refusal) {
	res := Reservation{limiter: l}
	size, source := r.ContentLength, r.Body
	if size > l.limits.MaxBytes {
		return res, l.tooLarge()
	}
	if size < 0 { // a chunked body may be as large as the limit
		size = l.limits.MaxBytes
		source = http.MaxBytesReader(w, r.Body, size)
	}
	if size > l.limits.UncountedBytes {
		amount := max(size, l.limits.MinReservation)
		if refusal := l.acquire(w, r, l.bytes, amount); refusal != nil {
			return res, refusal
		}
		res.bytes = amount
	}
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(source); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return res, l.tooLarge()
		}
		return res, &Refusal{http.StatusBadRequest, "cannot read the request: " + err.Error()}
	}
	if res.bytes == 0 {
		return res, nil
	}
	refusal := res.AddValues(w, r, countValues(body.Bytes()))
	return res, refusal
}

// AddValues reserves more JSON values.
func (res *Reservation) AddValues(w http.ResponseWriter, r *http.Request, values int64) *Refusal {
	if limit := res.limiter.limits.MaxValues; res.values+values > limit {
		return &Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the request has more than the limit of %d JSON values", limit)}
	}
	if refusal := res.limiter.acquire(w, r, res.limiter.values, values); refusal != nil {
		return refusal
	}
	res.values += values
	return nil
}

func (l *Limiter) tooLarge() *Refusal {
	message := fmt.Sprintf("the request is larger than the limit of %d MiB", l.limits.MaxBytes>>20)
	return &Refusal{http.StatusRequestEntityTooLarge, message}
}

func (l *Limiter) acquire(w http.ResponseWriter, r *http.Request, limit *semaphore.Weighted, amount int64) *Refusal {
	ctx, cancel := context.WithTimeout(r.Context(), l.limits.MaxWait)
	defer cancel()
	if err := limit.Acquire(ctx, amount); err != nil {
		w.Header().Set("Retry-After", "1")
		return &Refusal{http.StatusTooManyRequests, "too many requests at once: try again in a second"}
	}
	return nil
}

// countValues returns at least the number of values in a JSON text.
func countValues(data []byte) int64 {
	// Counting the punctuation inside strings too is many times faster. Up to this count, the excess does no harm.
	const maxEstimate = 50_000
	count := 1 + bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("{"))
	if count <= maxEstimate {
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
