package certs

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const service = "dragnet.kubemod-system.svc"

func TestANewNameKeepsTheCAAndTheOldNames(t *testing.T) {
	now := time.Now()
	first, err := material(nil).reissue(service, now)
	require.NoError(t, err)
	_, err = first.leaf("127.0.0.1", now)
	require.Error(t, err)

	second, err := first.reissue("127.0.0.1", now)
	require.NoError(t, err)
	assert.Equal(t, first[caCertKey], second[caCertKey])
	for _, host := range []string{service, "127.0.0.1"} {
		_, err := second.leaf(host, now.Add(-time.Minute))
		assert.NoError(t, err, host)
	}
}

func TestUnusableMaterialIsReplaced(t *testing.T) {
	now := time.Now()
	good, err := material(nil).reissue(service, now)
	require.NoError(t, err)
	expired, err := material(nil).reissue(service, now.Add(-lifetime-time.Hour))
	require.NoError(t, err)
	with := func(key string, value []byte) material {
		m := maps.Clone(good)
		m[key] = value
		return m
	}
	for name, bad := range map[string]material{
		"expired":     expired,
		"garbage":     with("tls.crt", []byte("garbage")),
		"another key": with("tls.key", expired["tls.key"]),
		"another CA":  with(caCertKey, expired[caCertKey]),
		"no CA":       with(caCertKey, nil),
	} {
		_, err := bad.leaf(service, now)
		require.Error(t, err, name)
		mended, err := bad.reissue(service, now)
		require.NoError(t, err, name)
		_, err = mended.leaf(service, now)
		assert.NoError(t, err, name)
	}
}
