package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"go.yaml.in/yaml/v3"
)

// serveFloor runs a webhook that reads the request and allows it; at /patch, with one fixed label.
func serveFloor(address, certFile, keyFile string) error {
	fixedPatch := `,"patchType":"JSONPatch","patch":"` +
		base64.StdEncoding.EncodeToString([]byte(`[{"op":"add","path":"/metadata/labels/floor","value":"x"}]`)) + `"`
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	server := &http.Server{Addr: address, Protocols: new(http.Protocols),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body := buffers.Get().(*bytes.Buffer)
			defer buffers.Put(body)
			body.Reset()
			_, _ = body.ReadFrom(r.Body)
			_, rest, _ := bytes.Cut(body.Bytes(), []byte(`"uid":"`))
			uid, _, _ := bytes.Cut(rest, []byte(`"`))
			w.Header().Set("Content-Type", "application/json")
			patch := ""
			if r.URL.Path == "/patch" {
				patch = fixedPatch
			}
			_, _ = fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":"%s","allowed":true%s}}`,
				uid, patch)
		})}
	// The API server calls a Service over HTTP/1.1.
	server.Protocols.SetHTTP1(true)
	return server.ListenAndServeTLS(certFile, keyFile)
}

// roundTrip decodes a file of YAML and encodes it again, one document after another.
func roundTrip(path string) error {
	data, err := os.ReadFile(path)
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); err == nil; {
		var object any
		err = decoder.Decode(&object)
		if err == nil {
			_, err = yaml.Marshal(object)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
