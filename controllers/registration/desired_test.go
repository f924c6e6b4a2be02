package registration

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
)

var paths = Paths{Mutate: "/mutate", Validate: "/validate", ModRule: "/modrule", Binding: "/binding"}

func TestTheServiceOrTheURLIsCalled(t *testing.T) {
	settings := Settings{SystemNamespace: "system", Paths: paths}
	assert.Equal(t, "dragnet.system.svc", settings.Host())
	assert.Equal(t, admissionv1.WebhookClientConfig{
		Service:  &admissionv1.ServiceReference{Namespace: "system", Name: "dragnet", Path: new("/modrule"), Port: new(int32(443))},
		CABundle: []byte("ca"),
	}, Desired(settings, []byte("ca")).Validating[0].ClientConfig)

	var err error
	settings.URL, err = url.Parse("https://[::1]:9443/")
	require.NoError(t, err)
	assert.Equal(t, "::1", settings.Host())
	assert.Equal(t, "https://[::1]:9443/modrule", *Desired(settings, nil).Validating[0].ClientConfig.URL)
}

func TestEachResourceHasOneEntry(t *testing.T) {
	entries := map[string]int{}
	for _, webhook := range Desired(Settings{Paths: paths}, nil).Mutating {
		if *webhook.ClientConfig.Service.Path != paths.Mutate {
			continue
		}
		assert.Equal(t, admissionv1.IfNeededReinvocationPolicy, *webhook.ReinvocationPolicy)
		for _, rule := range webhook.Rules {
			for _, resource := range rule.Resources {
				entries[resource]++
				assert.Equal(t, 1, entries[resource], resource)
			}
		}
	}
	assert.Len(t, entries, 21, "KubeMod's list")
}
