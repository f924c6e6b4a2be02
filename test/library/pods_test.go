package library_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// generator makes Pods that depart from a restricted one in each field with some chance.
type generator struct {
	*rand.Rand
	chance float64
}

func (g generator) departs() bool { return g.Float64() < g.chance }

func pick[T any](g generator, values ...T) T { return values[g.IntN(len(values))] }

// vary returns usual or, if the field departs, one of the others.
func vary[T any](g generator, usual T, others ...T) T {
	if g.departs() {
		return pick(g, others...)
	}
	return usual
}

func word[T ~string](g generator, words string) T { return T(pick(g, strings.Fields(words)...)) }

// some returns up to two words if the field departs.
func some[T ~string](g generator, words string) (list []T) {
	for range vary(g, 0, 1, 2) {
		list = append(list, word[T](g, words))
	}
	return list
}

const (
	capabilities = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT
		ALL NET_ADMIN NET_RAW SYS_ADMIN CAP_CHOWN chown`
	sysctls = `kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies net.ipv4.ping_group_range
		net.ipv4.ip_unprivileged_port_start net.ipv4.ip_local_reserved_ports net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout
		net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_rmem net.ipv4.tcp_wmem
		net.ipv4.tcp_slow_start_after_idle net.ipv4.tcp_notsent_lowat kernel.msgmax net.core.somaxconn kernel/shm_rmid_forced`
	seLinuxTypes = `container_t container_init_t container_kvm_t container_engine_t spc_t unconfined_t`
	profileTypes = `RuntimeDefault Localhost Unconfined`
)

// generate keeps to three things that the API server insists on: a volume has one source, an AppArmor
// annotation names a container, and a Windows Pod sets neither capabilities nor seccomp.
func generate(seed uint64) (pod corev1.PodTemplateSpec) {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.chance = pick(g, 0.02, 0.05, 0.15, 0.5)
	// Half of the Pods set what they can for all containers at once.
	windows, inherits := g.IntN(8) == 0, g.IntN(2) == 0

	shared := g.securityContext(inherits, windows)
	spec := &pod.Spec
	*spec = corev1.PodSpec{
		HostNetwork: g.departs(), HostPID: g.departs(), HostIPC: g.departs(), HostUsers: pick(g, nil, nil, new(true), new(false)),
		OS: pick(g, nil, &corev1.PodOS{Name: corev1.Linux}),
		// Keys that a careless select would take for settings.
		NodeSelector: map[string]string{"host": "a", "seccompProfile": "Unconfined", "runAsUser": "0", "hostProcess": "true"},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsUser: shared.RunAsUser, RunAsNonRoot: shared.RunAsNonRoot, SeccompProfile: shared.SeccompProfile,
			AppArmorProfile: shared.AppArmorProfile, SELinuxOptions: shared.SELinuxOptions, WindowsOptions: shared.WindowsOptions,
		},
	}
	if windows {
		spec.OS = &corev1.PodOS{Name: corev1.Windows}
	}
	for _, name := range some[string](g, sysctls) {
		spec.SecurityContext.Sysctls = append(spec.SecurityContext.Sysctls, corev1.Sysctl{Name: name})
	}
	spec.SecurityContext = vary(g, spec.SecurityContext, nil, spec.SecurityContext)
	for i := range g.IntN(4) {
		spec.Volumes = append(spec.Volumes, g.volume(fmt.Sprint("v", i)))
	}

	pod.Annotations = map[string]string{}
	for i := range 1 + g.IntN(3) {
		c := g.container(fmt.Sprint("c", i), g.securityContext(!inherits, windows))
		if g.departs() {
			pod.Annotations["container.apparmor.security.beta.kubernetes.io/"+c.Name] = pick(g, "", "runtime/default",
				"localhost/a", "unconfined", "runtime/default2")
		}
		switch list := g.IntN(3); {
		case i == 0 || list == 0:
			spec.Containers = append(spec.Containers, c)
		case list == 1:
			spec.InitContainers = append(spec.InitContainers, c)
		default:
			spec.EphemeralContainers = append(spec.EphemeralContainers,
				corev1.EphemeralContainer{EphemeralContainerCommon: corev1.EphemeralContainerCommon(c)})
		}
	}
	return pod
}

// securityContext usually sets runAsNonRoot and a seccomp profile if states is true, and usually not otherwise.
func (g generator) securityContext(states, windows bool) *corev1.SecurityContext {
	s := &corev1.SecurityContext{
		Privileged:               vary(g, nil, new(true), new(false)),
		AllowPrivilegeEscalation: vary(g, new(false), nil, new(true)),
		RunAsUser:                vary(g, nil, new(int64(0)), new(int64(1000))),
		CgroupOptions: vary(g, nil, &corev1.CgroupOptions{
			MountMode: pick(g, nil, new(corev1.CgroupMountModeReadOnly), new(corev1.CgroupMountModeReadWrite)),
		}),
		ProcMount:       vary(g, nil, new(corev1.DefaultProcMount), new(corev1.UnmaskedProcMount)),
		WindowsOptions:  vary(g, nil, &corev1.WindowsSecurityContextOptions{HostProcess: pick(g, nil, new(true), new(false))}),
		AppArmorProfile: vary(g, nil, &corev1.AppArmorProfile{Type: word[corev1.AppArmorProfileType](g, profileTypes)}),
		SELinuxOptions: vary(g, nil, &corev1.SELinuxOptions{
			Type: pick(g, "", word[string](g, seLinuxTypes)), User: pick(g, "", "", "", "u"), Role: pick(g, "", "", "",
				"r"), Level: pick(g, "", "s0"),
		}),
		Capabilities: &corev1.Capabilities{
			Add:  some[corev1.Capability](g, capabilities),
			Drop: vary(g, []corev1.Capability{"ALL"}, nil, []corev1.Capability{"all"}, []corev1.Capability{"NET_RAW", "ALL"}),
		},
	}
	if states {
		s.RunAsNonRoot, s.SeccompProfile = new(true), &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	s.RunAsNonRoot = vary(g, s.RunAsNonRoot, nil, new(true), new(false))
	s.SeccompProfile = vary(g, s.SeccompProfile, nil, &corev1.SeccompProfile{Type: word[corev1.SeccompProfileType](g, profileTypes)})
	if windows {
		s.Capabilities, s.SeccompProfile = nil, nil
	}
	return s
}

func (g generator) container(name string, security *corev1.SecurityContext) corev1.Container {
	handler := func() *corev1.LifecycleHandler {
		host := pick(g, "", "", "example.com")
		return vary(g, nil, &corev1.LifecycleHandler{HTTPGet: &corev1.HTTPGetAction{Host: host}},
			&corev1.LifecycleHandler{TCPSocket: &corev1.TCPSocketAction{Host: host}})
	}
	probe := func() *corev1.Probe {
		if h := handler(); h != nil {
			return &corev1.Probe{HTTPGet: h.HTTPGet, TCPSocket: h.TCPSocket}
		}
		return nil
	}
	return corev1.Container{
		Name: name, SecurityContext: vary(g, security, nil, security, security),
		Ports:         []corev1.ContainerPort{{ContainerPort: 80}, {ContainerPort: 81, HostPort: vary[int32](g, 0, 81)}},
		LivenessProbe: probe(), ReadinessProbe: probe(), StartupProbe: probe(),
		Lifecycle: &corev1.Lifecycle{PostStart: handler(), PreStop: handler()},
	}
}

// volume goes through the type's fields, so that it also makes the sources of later releases.
func (g generator) volume(name string) corev1.Volume {
	v := corev1.Volume{Name: name}
	sources := reflect.ValueOf(&v.VolumeSource).Elem()
	other := sources.Field(g.IntN(sources.NumField()))
	source := vary(g, sources.FieldByName("EmptyDir"), sources.FieldByName("HostPath"), other, other, other)
	source.Set(reflect.New(source.Type().Elem()))
	return v
}
