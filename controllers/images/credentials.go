package images

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	corev1 "k8s.io/api/core/v1"

	"dragnet/core/doc"
	"dragnet/core/image"
)

// Credentials gives the logins for a rule with these pullSecrets. It waits no longer than ctx.
type Credentials interface {
	Logins(ctx context.Context, pullSecrets []string) (Logins, error)
}

// Logins is what a rule may log in with.
type Logins struct {
	// Version changes whenever the Keychain does.
	Version  string
	Keychain authn.Keychain
}

// DockerCredentials are those of the user, as docker login stores them. They stand in for any pullSecrets.
type DockerCredentials struct{}

// Logins implements Credentials.
func (DockerCredentials) Logins(context.Context, []string) (Logins, error) {
	return Logins{Keychain: authn.DefaultKeychain}, nil
}

// PullSecrets takes credentials from the Secrets that it returns by name.
type PullSecrets func(ctx context.Context, name string) (*doc.Value, error)

// Logins implements Credentials. It decodes nothing, as every admission calls it.
func (get PullSecrets) Logins(ctx context.Context, names []string) (Logins, error) {
	var secrets secretKeychain
	var version []string
	for _, name := range names {
		secret, err := get(ctx, name)
		if err != nil {
			return Logins{}, err
		}
		secrets = append(secrets, secret)
		version = append(version, secret.Get("metadata", "uid").Text(), secret.Get("metadata", "resourceVersion").Text())
	}
	return Logins{strings.Join(version, " "), secrets}, nil
}

type secretKeychain []*doc.Value

// Resolve implements authn.Keychain. It takes the entry that names the repository most closely, and of equals the first.
func (secrets secretKeychain) Resolve(repository authn.Resource) (authn.Authenticator, error) {
	best, bestName := authn.Anonymous, ""
	for _, secret := range secrets {
		auths, err := readAuths(secret)
		if err != nil {
			// The error could quote the Secret.
			return nil, fmt.Errorf("the Secret %s holds no Docker configuration; make it with kubectl create secret docker-registry",
				secret.Get("metadata", "name").Text())
		}
		for name, config := range auths {
			name = withoutScheme(name)
			if len(name) > len(bestName) && coversRepository(name, repository.String()) {
				best, bestName = authn.FromConfig(config), name
			}
		}
	}
	return best, nil
}

func readAuths(secret *doc.Value) (map[string]authn.AuthConfig, error) {
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	encoded, into := secret.Get("data", corev1.DockerConfigJsonKey), any(&config)
	if encoded == nil {
		encoded, into = secret.Get("data", corev1.DockerConfigKey), &config.Auths
	}
	data, err := base64.StdEncoding.DecodeString(encoded.Text())
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	return config.Auths, err
}

// withoutScheme turns a key such as https://index.docker.io/v1/ into a host with an optional path.
func withoutScheme(name string) string {
	name = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "https://"), "http://"), "/")
	return strings.TrimSuffix(strings.TrimSuffix(name, "/v1"), "/v2")
}

// coversRepository follows the kubelet: a * stands for one label of the host, and the path is a prefix.
func coversRepository(name, repository string) bool {
	hostPattern, prefix, _ := strings.Cut(name, "/")
	host, rest, _ := strings.Cut(repository, "/")
	hostPattern, host = image.NormalHost(hostPattern), image.NormalHost(host)
	matches, _ := path.Match(strings.ReplaceAll(hostPattern, ".", "/"), strings.ReplaceAll(host, ".", "/"))
	return (matches || hostPattern == host) && (prefix == "" || strings.HasPrefix(rest+"/", prefix+"/"))
}
