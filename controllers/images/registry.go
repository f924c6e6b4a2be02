package images

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"dragnet/core/image"
)

const (
	// maxEvidence bounds the signatures and attestations of one digest that are fetched.
	maxEvidence = 200
	// maxBlobBytes bounds one of them. The SBOM of a large image has a few MiB.
	maxBlobBytes = 8 << 20
	// downloadsAtOnce is for one image.
	downloadsAtOnce = 4
)

// repository reads from that of one query. It logs in once.
type repository struct {
	query     image.Query
	keychain  authn.Keychain
	transport *guardedTransport

	name   name.Repository
	puller *remote.Puller
}

func (r *repository) open() error {
	if r.puller != nil {
		return nil
	}
	registry, err := name.NewRegistry(r.query.Registry)
	if err != nil {
		return err
	}
	r.name = registry.Repo(r.query.Repository)
	r.puller, err = remote.NewPuller(
		remote.WithTransport(pagingTransport{r.transport}), remote.WithAuthFromKeychain(r.keychain), remote.WithUserAgent("dragnet"),
		remote.WithRetryBackoff(remote.Backoff{Duration: 100 * time.Millisecond, Factor: 3, Jitter: 0.1, Steps: 3}))
	return err
}

// resolve returns the digest of the tag. For a multi-platform image that is the digest of its index.
func (r *repository) resolve(ctx context.Context) (*image.Answer, error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	// A HEAD does not count towards Docker Hub's limit of pulls, but not every registry gives the digest for one.
	tag := r.name.Tag(r.query.Tag)
	head, err := r.puller.Head(ctx, tag)
	if err == nil {
		return &image.Answer{Digest: head.Digest.String()}, nil
	}
	if r.transport.gotNoAnswer() || ctx.Err() != nil {
		return nil, err
	}
	whole, err := r.puller.Get(ctx, tag)
	if isMissing(err) {
		return nil, notFound
	}
	if err != nil {
		return nil, err
	}
	return &image.Answer{Digest: whole.Digest.String()}, nil
}

// isMissing does not take the 404 of a server that is no registry, or of a token server, for that of a manifest or a blob.
func isMissing(err error) bool {
	answer, answered := errors.AsType[*transport.Error](err)
	return answered && answer.StatusCode == http.StatusNotFound && answer.Request != nil &&
		(strings.Contains(answer.Request.URL.Path, "/manifests/") || isBlob(answer.Request.URL))
}

// evidence returns all that is stored for a digest, in the formats of cosign 2 and 3, in a fixed order.
func (r *repository) evidence(ctx context.Context, digest string) ([]*evidence, error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	algorithm, hash := image.SplitDigest(digest)
	if algorithm != "sha256" {
		return nil, notSHA256
	}
	var found [3][]*evidence
	lists, listing := errgroup.WithContext(ctx)
	list := func(i int, read func() ([]*evidence, error)) {
		lists.Go(func() (err error) {
			defer recoverInto(&err)
			found[i], err = read()
			return err
		})
	}
	list(0, func() ([]*evidence, error) { return r.layers(listing, r.name.Tag(algorithm+"-"+hash+".sig")) })
	list(1, func() ([]*evidence, error) { return r.referrers(listing, r.name.Digest(digest)) })
	if len(r.query.PredicateTypes) > 0 {
		list(2, func() ([]*evidence, error) { return r.layers(listing, r.name.Tag(algorithm+"-"+hash+".att")) })
	}
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	all := slices.Concat(found[:]...)
	wanted := slices.DeleteFunc(slices.Clone(all), func(e *evidence) bool { return e.unwanted })
	return all, inParallel(ctx, len(wanted), func(ctx context.Context, i int) error { return r.download(ctx, wanted[i]) })
}

func inParallel(ctx context.Context, count int, work func(ctx context.Context, i int) error) error {
	if count > maxEvidence {
		return tooMany
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(downloadsAtOnce)
	for i := range count {
		group.Go(func() (err error) {
			defer recoverInto(&err)
			return work(ctx, i)
		})
	}
	return group.Wait()
}

// layers returns the signatures and attestations that a manifest lists. One that does not exist has none.
func (r *repository) layers(ctx context.Context, ref name.Reference) (found []*evidence, err error) {
	descriptor, err := r.puller.Get(ctx, ref)
	if isMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	manifest, err := v1.ParseManifest(bytes.NewReader(descriptor.Manifest))
	if err != nil {
		return []*evidence{{fault: "has a manifest that cannot be read"}}, nil
	}
	for _, layer := range manifest.Layers {
		if formatOf(layer) != otherFormat {
			found = append(found, r.newEvidence(layer, manifest.Annotations))
		}
	}
	return found, nil
}

// newEvidence takes the type of an attestation from annotations, which anyone can write. It only saves downloads.
func (r *repository) newEvidence(layer v1.Descriptor, ofManifest map[string]string) *evidence {
	e := &evidence{layer: layer, predicateType: claimedType(layer.Annotations, ofManifest)}
	e.unwanted = e.predicateType != "" && !slices.Contains(r.query.PredicateTypes, e.predicateType)
	return e
}

func (r *repository) download(ctx context.Context, e *evidence) error {
	if e.layer.Size > maxBlobBytes {
		e.fault = "is larger than 8 MiB"
	}
	if e.fault != "" {
		return nil
	}
	layer, err := r.puller.Layer(ctx, r.name.Digest(e.layer.Digest.String()))
	if err != nil {
		e.fault = "has no valid digest"
		return nil
	}
	blob, err := layer.Compressed()
	if isMissing(err) {
		e.fault = "is listed, but not stored"
		return nil
	}
	if err != nil {
		return err
	}
	defer blob.Close()
	e.blob, err = io.ReadAll(blob)
	return err
}
