package images

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	corev1 "k8s.io/api/core/v1"

	"dragnet/core/doc"
	"dragnet/core/image"
)

// Credentials gives the logins for a rule with these pullSecrets.
type Credentials interface {
	// Version changes whenever the logins do. Every admission calls it. It waits no longer than ctx.
	Version(ctx context.Context, pullSecrets []string) (uint64, error)
	Keychain(pullSecrets []string) authn.Keychain
}

// DockerCredentials are those of the user, as docker login stores them. They stand in for any pullSecrets.
type DockerCredentials struct{}

// Version implements Credentials.
func (DockerCredentials) Version(context.Context, []string) (uint64, error) { return 0, nil }

// Keychain implements Credentials.
func (DockerCredentials) Keychain([]string) authn.Keychain { return authn.DefaultKeychain }

// PullSecrets takes credentials from the Secrets that it returns by name.
type PullSecrets func(ctx context.Context, name string) (*doc.Value, error)

var versionSeed = maphash.MakeSeed()

// Version implements Credentials.
func (get PullSecrets) Version(ctx context.Context, names []string) (version uint64, err error) {
	for _, name := range names {
		secret, err := get(ctx, name)
		if err != nil {
			return 0, err
		}
		metadata := secret.Get("metadata")
		version += maphash.Comparable(versionSeed, [2]string{metadata.Get("uid").Text(), metadata.Get("resourceVersion").Text()})
	}
	return version, nil
}

// Keychain implements Credentials.
func (get PullSecrets) Keychain(names []string) authn.Keychain { return secretKeychain{get, names} }

type secretKeychain struct {
	get   PullSecrets
	names []string
}

// Resolve implements authn.Keychain. It takes the entry that names the repository most closely, and of equals the first.
func (k secretKeychain) Resolve(repository authn.Resource) (authn.Authenticator, error) {
	best, bestName := authn.Anonymous, ""
	for _, secretName := range k.names {
		secret, err := k.get(noWaiting, secretName) // Version has waited for it
		if err != nil {
			return nil, err
		}
		auths, err := readAuths(secret)
		if err != nil {
			// The error could quote the Secret.
			return nil, fmt.Errorf("the Secret %s holds no Docker configuration; make it with kubectl create secret docker-registry", secretName)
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
