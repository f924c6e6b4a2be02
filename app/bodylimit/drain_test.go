package bodylimit_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/bodylimit"
)

func TestAClientThatSendsEverythingFirstGetsItsRefusal(t *testing.T) {
	server := httptest.NewServer(bodylimit.Drain(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() { _ = r.Body.Close() }()
		reservation, refusal := bodylimit.New(limits).Read(w, r, new(bytes.Buffer))
		defer reservation.Release()
		http.Error(w, refusal.Message, refusal.Status)
	})))
	defer server.Close()

	const size = 32 * mebibyte // more than the kernel buffers
	length := fmt.Sprintf("Content-Length: %d\r\n", size)
	for name, rest := range map[string]string{
		"with a length":      length + "\r\n" + spaces(size),
		"in chunks":          fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", size, spaces(size)),
		"asking first":       length + "Expect: 100-continue\r\n\r\n",
		"and then is silent": length + "\r\n{",
	} {
		connection, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		_, err = io.WriteString(connection, "POST / HTTP/1.1\r\nHost: test\r\n"+rest)
		require.NoError(t, err, name)
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		require.NoError(t, err, name)
		assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode, name)
		require.NoError(t, response.Body.Close())
		require.NoError(t, connection.Close())
	}
}
