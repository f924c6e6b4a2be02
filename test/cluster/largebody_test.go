package cluster

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/operator/modrulehook"
	"dragnet/app/operator/rulehook"
)

func TestAClientThatSendsTooMuchGetsAnAnswerAndNoBrokenPipe(t *testing.T) {
	bundle, err := base64.StdEncoding.DecodeString(
		kubectl(t, "get mutatingwebhookconfiguration dragnet -o jsonpath={.webhooks[0].clientConfig.caBundle}"))
	require.NoError(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)

	body := make([]byte, rulehook.MaxReview+1)
	for path, want := range map[string]string{rulehook.MutatePath: "larger than the limit", modrulehook.ModRulePath: "too large"} {
		connection, err := tls.Dial("tcp", dragnet.WebhookAddr, &tls.Config{RootCAs: roots})
		require.NoError(t, err)
		_, err = fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: dragnet\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
		require.NoError(t, err, path)
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		require.NoError(t, err, path)
		answer, err := io.ReadAll(response.Body)
		require.NoError(t, err, path)
		assert.Contains(t, string(answer), want)
		require.NoError(t, response.Body.Close())
		require.NoError(t, connection.Close())
	}
}
