package images

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// maxPages bounds the pages of referrers of one digest.
const maxPages = 50

// noReferrers holds further answers of registries that lack the API. The tags of cosign 2 still count there, and
// the requests for those find out whether the login is at fault.
var noReferrers = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented}

// referrers returns the bundles that refer to a digest.
func (r *repository) referrers(ctx context.Context, digest name.Digest) (found []*evidence, err error) {
	listed, err := r.listReferrers(ctx, digest)
	if answer, answered := errors.AsType[*transport.Error](err); answered && slices.Contains(noReferrers, answer.StatusCode) {
		return nil, nil
	}
	if errors.Is(err, errUnreadableList) {
		return []*evidence{{fault: err.Error()}}, nil
	}
	if err != nil {
		return nil, err
	}
	var wanted []v1.Descriptor
	for _, referrer := range listed {
		if e := r.newEvidence(v1.Descriptor{}, referrer.Annotations); e.unwanted {
			found = append(found, e)
		} else if mayBeBundle(referrer) {
			wanted = append(wanted, referrer)
		}
	}
	layers := make([][]*evidence, len(wanted))
	err = inParallel(ctx, len(wanted), func(ctx context.Context, i int) (err error) {
		layers[i], err = r.layers(ctx, r.name.Digest(wanted[i].Digest.String()))
		return err
	})
	return append(slices.Concat(layers...), found...), err
}

var errUnreadableList = errors.New("has a list of referrers that cannot be read")

// listReferrers uses the registry's referrers API, or else the tag that stands in for it.
func (r *repository) listReferrers(ctx context.Context, digest name.Digest) (all []v1.Descriptor, err error) {
	current := &page{}
	ctx = context.WithValue(ctx, pageKey{}, current)
	for range maxPages {
		index, err := remote.Referrers(digest, remote.Reuse(r.puller), remote.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		listed, err := index.IndexManifest()
		if err != nil {
			return nil, errUnreadableList
		}
		all = append(all, listed.Manifests...)
		if current.next == "" {
			return all, nil
		}
		*current = page{query: current.next}
	}
	return nil, tooManyPages
}

// page holds the query string that asks for one page of referrers, and the one that its answer gives for the next.
type page struct{ query, next string }

type pageKey struct{}

var nextLink = regexp.MustCompile(`<([^>]*)>[^,]*\brel="?next`)

// pagingTransport has a request for referrers ask for the page in its context, as the library knows only the first.
// Of a link it takes only the query string, so that no link leads anywhere else.
type pagingTransport struct{ next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (t pagingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	current, isListing := req.Context().Value(pageKey{}).(*page)
	if !isListing || !strings.Contains(req.URL.Path, "/referrers/sha256:") {
		return t.next.RoundTrip(req)
	}
	req = req.Clone(req.Context())
	req.URL.RawQuery = cmp.Or(req.URL.RawQuery, current.query)
	response, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if link := nextLink.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ",")); link != nil {
		_, current.next, _ = strings.Cut(link[1], "?")
	}
	return response, nil
}
