package cluster

import (
	"cmp"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func clientConfig(kubeconfig, name string) clientcmd.ClientConfig {
	sources := clientcmd.NewDefaultClientConfigLoadingRules()
	sources.ExplicitPath = kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(sources, &clientcmd.ConfigOverrides{CurrentContext: name})
}

// ContextNamespace returns the namespace that kubectl would use. It leaves it to LoadConfig to report a bad kubeconfig.
func ContextNamespace(kubeconfig, name string) string {
	namespace, _, _ := clientConfig(kubeconfig, name).Namespace()
	return cmp.Or(namespace, metav1.NamespaceDefault)
}

// LoadConfig finds a cluster as kubectl does. The path of the kubeconfig and the name of the context may be empty.
func LoadConfig(kubeconfig, name string) (*rest.Config, error) {
	config, err := clientConfig(kubeconfig, name).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set --kubeconfig or $KUBECONFIG; the HTTP API (serve --webapp) needs none")
	}
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	// Admission requests wait on some calls, so the client must not queue them. The API server's own
	// priority and fairness protects it.
	config.QPS = -1
	return config, nil
}
