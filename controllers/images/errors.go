package images

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"dragnet/core/image"
	"dragnet/core/redact"
)

// maxText bounds a text from a registry that is kept for a message.
const maxText = 500

// refusal is an error that the image causes, and not the registry. It is a rejection whatever the failure policy.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	notFound     refusal = image.NotFound
	notSHA256    refusal = "has a digest other than SHA-256, which cosign does not sign"
	tooMany      refusal = "has more than 200 signatures and attestations"
	tooManyPages refusal = "has more than 50 pages of referrers"
	tooLarge     refusal = "has signatures and attestations that are too large: the limits are 16 MiB in all, and 1 MiB for a manifest"
)

// describe words an error for whoever writes a Pod. It leaves out URLs and bodies, which can hold tokens.
func describe(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errSlow
	}
	if answer, answered := errors.AsType[*transport.Error](err); answered {
		status := fmt.Sprintf("the registry answers %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
		if answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden {
			status += ": the repository does not exist, or needs a login that is allowed to pull from it"
		}
		return errors.New(status)
	}
	if failed, isRequest := errors.AsType[*url.Error](err); isRequest {
		err = fmt.Errorf("the registry cannot be reached: %w", failed.Err)
	}
	return errors.New(strings.Clone(redact.Line(err.Error(), maxText)))
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
