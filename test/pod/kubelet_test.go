//go:build linux

package pod

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/clientcmd"

	"dragnet/test/controlplane"
)

const serviceAccountMount = "/var/run/secrets/kubernetes.io/serviceaccount"

// pod is the one running Pod of the Deployment.
type pod struct {
	*controlplane.Process
	namespace string
	labels    map[string]string
	container corev1.Container
}

// pull unpacks an image into a new directory.
func pull(t *testing.T, image string) (rootfs string, config v1.Config) {
	reference, err := name.ParseReference(image)
	require.NoError(t, err)
	pulled, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	require.NoError(t, err)
	file, err := pulled.ConfigFile()
	require.NoError(t, err)

	rootfs = t.TempDir()
	archive := tar.NewReader(mutate.Extract(pulled))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return rootfs, file.Config
		}
		require.NoError(t, err)
		path := filepath.Join(rootfs, header.Name)
		if header.Typeflag == tar.TypeDir {
			require.NoError(t, os.MkdirAll(path, header.FileInfo().Mode()))
			continue
		}
		content, err := io.ReadAll(archive)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, content, header.FileInfo().Mode()))
	}
}

// runPod does for the namespace's Deployment what the kubelet would, and waits until both probes pass.
func (c *cluster) runPod(t *testing.T, namespace string) *pod {
	var deployment appsv1.Deployment
	require.NoError(t, c.get(&deployment, "deployment", "dragnet", "-n", namespace))
	spec := deployment.Spec.Template.Spec
	require.Len(t, spec.Containers, 1)
	p := &pod{namespace: namespace, labels: deployment.Spec.Template.Labels, container: spec.Containers[0]}

	rootfs, image := pull(t, p.container.Image)
	sandbox := slices.Concat(
		[]string{"--die-with-parent", "--unshare-user", "--unshare-pid", "--as-pid-1", "--unshare-uts", "--hostname", "dragnet-pod"},
		[]string{"--bind", rootfs, "/", "--proc", "/proc", "--dev", "/dev", "--chdir", "/", "--clearenv"},
		[]string{"--ro-bind", c.serviceAccountFiles(t, namespace, spec.ServiceAccountName), serviceAccountMount},
		c.configMapMounts(t, namespace, spec),
		restrictions(t, spec, image),
	)
	env := c.environment(t, p)
	var references []string
	for name, value := range env {
		sandbox = append(sandbox, "--setenv", name, value)
		references = append(references, "$("+name+")", value)
	}
	require.Empty(t, p.container.Command)
	command := slices.Clone(image.Entrypoint)
	for _, arg := range p.container.Args {
		command = append(command, strings.NewReplacer(references...).Replace(arg))
	}

	bwrap, err := controlplane.Bubblewrap(t.Context())
	require.NoError(t, err)
	p.Process, err = controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), bwrap, slices.Concat(sandbox, []string{"--"}, command)...)
	require.NoError(t, err)
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Log(p.LogTail())
		}
	})
	c.endpoint.Store(p)
	for _, probe := range []*corev1.Probe{p.container.LivenessProbe, p.container.ReadinessProbe} {
		require.NoError(t, p.Await(t.Context(), func(ctx context.Context) error { return p.probe(ctx, probe) }))
	}
	return p
}

// restrictions returns bubblewrap's flags for the user and the security context.
func restrictions(t *testing.T, spec corev1.PodSpec, image v1.Config) []string {
	user, group, _ := strings.Cut(image.User, ":")
	uid, err := strconv.Atoi(user)
	require.NoError(t, err, "the kubelet needs a number to check runAsNonRoot")
	require.True(t, *spec.SecurityContext.RunAsNonRoot && uid != 0)
	container := spec.Containers[0].SecurityContext
	require.True(t, *container.ReadOnlyRootFilesystem)
	require.Equal(t, &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}, container.Capabilities)
	return []string{"--uid", user, "--gid", group, "--cap-drop", "ALL", "--remount-ro", "/"}
}

func (c *cluster) serviceAccountFiles(t *testing.T, namespace, account string) string {
	ca, err := os.ReadFile(filepath.Join(c.Dir, "certs", "apiserver.crt"))
	require.NoError(t, err)
	token := c.sh(t, "kubectl create token %s -n %s", account, namespace)
	dir := t.TempDir()
	for file, content := range map[string]string{"token": token, "ca.crt": string(ca), "namespace": namespace} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
	}
	return dir
}

// configMapMounts returns bubblewrap's flags for the Pod's volumes. As with the kubelet, each key is a link into ..data.
func (c *cluster) configMapMounts(t *testing.T, namespace string, spec corev1.PodSpec) (flags []string) {
	for _, mount := range spec.Containers[0].VolumeMounts {
		volume := spec.Volumes[slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		require.NotNil(t, volume.ConfigMap, "this stand-in mounts only ConfigMaps")
		var configMap corev1.ConfigMap
		require.NoError(t, c.get(&configMap, "configmap", volume.ConfigMap.Name, "-n", namespace))
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, "..data"), 0o700))
		for key, content := range configMap.Data {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "..data", key), []byte(content), 0o600))
			require.NoError(t, os.Symlink(filepath.Join("..data", key), filepath.Join(dir, key)))
		}
		flags = append(flags, "--ro-bind", dir, mount.MountPath)
	}
	return flags
}

func (c *cluster) environment(t *testing.T, p *pod) map[string]string {
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	require.NoError(t, err)
	server, err := url.Parse(config.Host)
	require.NoError(t, err)
	env := map[string]string{"KUBERNETES_SERVICE_HOST": server.Hostname(), "KUBERNETES_SERVICE_PORT": server.Port(), "HOME": "/"}
	for _, variable := range p.container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
			env[variable.Name] = variable.Value
		case from.FieldRef != nil:
			require.Equal(t, "metadata.namespace", from.FieldRef.FieldPath)
			env[variable.Name] = p.namespace
		default:
			require.Equal(t, "limits.memory", from.ResourceFieldRef.Resource)
			env[variable.Name] = fmt.Sprint(p.container.Resources.Limits.Memory().Value() / from.ResourceFieldRef.Divisor.Value())
		}
	}
	return env
}

// address stands in for the Pod's IP with an address of loopback that a server on 127.0.0.1 does not answer.
func (p *pod) address(port intstr.IntOrString) string {
	number := port.IntVal
	for _, named := range p.container.Ports {
		if named.Name == port.StrVal {
			number = named.ContainerPort
		}
	}
	return fmt.Sprint("127.0.0.2:", number)
}

func (p *pod) probe(ctx context.Context, probe *corev1.Probe) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.address(probe.HTTPGet.Port)+probe.HTTPGet.Path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", probe.HTTPGet.Path, response.Status)
	}
	return nil
}

// hostPid returns the id that the container's first process has outside.
func (p *pod) hostPid(t *testing.T) int {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", p.Pid()))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(children)))
	require.NoError(t, err)
	return pid
}

// terminate demands that the container ends well after SIGTERM, which bubblewrap would not pass on.
func (p *pod) terminate(t *testing.T) {
	require.NoError(t, syscall.Kill(p.hostPid(t), syscall.SIGTERM))
	require.NoError(t, p.Wait())
}
