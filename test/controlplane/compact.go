package controlplane

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// Compact makes etcd forget the revisions before the given one, as the API server does every five minutes.
func (c *ControlPlane) Compact(ctx context.Context, revision int) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL+"/v3/kv/compaction",
		strings.NewReader(fmt.Sprintf(`{"revision": %d}`, revision)))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var answer strings.Builder
	if err := response.Write(&answer); err != nil || response.StatusCode == http.StatusOK ||
		strings.Contains(answer.String(), "has been compacted") {
		return err
	}
	return fmt.Errorf("etcd answers %s", answer.String())
}
