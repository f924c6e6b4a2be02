package engine_test

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/image"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	shop       = "example.com/shop/"
	provenance = "https://slsa.dev/provenance/v1"
)

var (
	signedDigest, otherDigest = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

	alice, bob = image.Identity{Issuer: "ci", Subject: "alice"}, image.Identity{Issuer: "ci", Subject: "bob"}
	signedWeb  = shop + "web:1@" + signedDigest
)

// registry answers by the tag or the digest of an image.
type registry struct {
	fresh, cached map[string]*image.Answer
	fetches       [][]image.Query
}

func newRegistry(signed ...image.Signed) *registry {
	good, bad := &image.Answer{Digest: signedDigest, Signed: signed}, &image.Answer{Digest: otherDigest}
	return &registry{fresh: map[string]*image.Answer{
		"1": good, "latest": good, signedDigest: good, "2": bad, otherDigest: bad, "down": {Err: errors.New("no answer")},
	}}
}

func tagOrDigest(q image.Query) string {
	if q.Digest != "" {
		return q.Digest
	}
	return q.Tag
}

func (r *registry) Cached(q image.Query) *image.Answer { return r.cached[tagOrDigest(q)] }

func (r *registry) Fetch(_ context.Context, queries []image.Query) (answers []*image.Answer) {
	r.fetches = append(r.fetches, queries)
	for _, q := range queries {
		answers = append(answers, r.fresh[tagOrDigest(q)])
	}
	return answers
}

// verifyRule takes further fields of spec.verify and of spec. Its signer is alice.
func verifyRule(t testing.TB, name, verify, spec string) *rule.Rule {
	defaults := parse(t, `{images: ['example.com/shop/**'], signers: [{issuer: ci, subject: alice}]}`)
	whole := doc.NewObject(append(defaults.Members(), parse(t, "{"+verify+"}").Members()...)...)
	spec = fmt.Sprintf(`{type: Verify, match: [], targetNamespaceRegex: team, verify: %s, %s}`, whole.JSON(), spec)
	return compile(t, system, name, spec)
}

func verifyRules(t testing.TB, verify, spec string) *store.Snapshot {
	return snapshot(verifyRule(t, "signed", verify, spec))
}

func podSpecWith(images ...string) string {
	var containers []string
	for i, text := range images {
		containers = append(containers, fmt.Sprintf(`{name: c%d, image: %q}`, i, text))
	}
	return `{containers: [` + strings.Join(containers, ", ") + `]}`
}

func podWith(labels string, images ...string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {` + labels + `}}, spec: ` + podSpecWith(images...) + `}`
}

func deploymentWith(replicas int, podLabels string, images ...string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: d},
		spec: {replicas: %d, template: {metadata: {labels: {%s}}, spec: %s}}}`, replicas, podLabels, podSpecWith(images...))
}

func (r *registry) admit(t *testing.T, rules *store.Snapshot, req *engine.Request) (result *engine.Result, images []string) {
	req.Images = r
	result, patched := admit(t, rules, req)
	for _, list := range []string{"initContainers", "containers", "ephemeralContainers"} {
		for _, m := range patched.Get("spec", list).Members() {
			images = append(images, m.Value.Get("image").Text())
		}
	}
	for _, m := range patched.Get("spec", "volumes").Members() {
		images = append(images, m.Value.Get("image", "reference").Text())
	}
	return result, images
}

func validating(req *engine.Request) *engine.Request {
	req.RejectOnly = true
	return req
}

func TestVerifyPinsPodsAfterThePatches(t *testing.T) {
	mirror := compile(t, "team", "mirror", `{executionTier: 9, patch: [{op: replace, path: /spec/containers/0/image, value: `+shop+`web}]}`)
	r := newRegistry(image.Signed{By: alice})
	pod := `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {initContainers: [{name: i, image: '` + shop + `web:1'}],
		containers: [{name: a, image: web}, {name: b, image: other}, {name: c, image: '` + shop + `web:1'}]}}`
	result, images := r.admit(t, snapshot(mirror, verifyRule(t, "signed", "", "")), create(t, pod))
	require.Empty(t, result.Rejections)
	assert.Equal(t, []string{signedWeb, shop + "web:latest@" + signedDigest, "other", signedWeb}, images)
	require.Len(t, r.fetches, 1)
	assert.Len(t, r.fetches[0], 2)

	traced := create(t, deploymentWith(1, "", shop+"web:1"))
	traced.Trace = true
	result, _ = r.admit(t, verifyRules(t, "", ""), traced)
	assert.Empty(t, result.Patch)
	assert.Equal(t, engine.Verified, result.Outcomes[0].Status)
}

func TestVerifyVerdicts(t *testing.T) {
	statement := func(builder string) *doc.Value { return parse(t, `{predicate: {builder: `+builder+`}}`) }
	const (
		both     = `signers: [{issuer: ci, subject: alice}, {issuer: ci, subject: bob}], minSigners: 2`
		overlap  = `signers: [{issuer: ci, subjectRegex: '.+'}, {issuer: ci, subject: alice}], minSigners: 2`
		attested = `attestations: [{predicateType: '` + provenance + `', match: [{select: $.predicate.builder, matchValue: ci}]}]`
	)
	for name, c := range map[string]struct {
		verify string
		signed []image.Signed
		want   string
	}{
		"unsigned":       {want: "has no signature from the rule's signers"},
		"another signer": {signed: []image.Signed{{By: bob}}, want: "has no signature from the rule's signers: one is by bob (issuer ci)"},
		"another issuer": {
			signed: []image.Signed{{By: image.Identity{Issuer: "other", Subject: "alice"}}},
			want:   "has no signature from the rule's signers: one is by alice (issuer other)",
		},
		"a subject that matches in part": {
			verify: `signers: [{issuer: ci, subjectRegex: 'ali|ice'}, {issuer: ci, subjectRegex: '(?m)^x$'}, {issuer: ci, subject: lic}]`,
			signed: []image.Signed{{By: alice}, {By: image.Identity{Issuer: "ci", Subject: "x\ny"}}},
			want:   "has no signature from the rule's signers: one is by alice (issuer ci); one is by x y (issuer ci)",
		},
		"an attestation is no signature": {
			signed: []image.Signed{{By: alice, PredicateType: provenance}}, want: "has no signature from the rule's signers",
		},
		"two signers": {verify: both, signed: []image.Signed{{By: alice}, {By: bob}}},
		"one signer twice": {
			verify: both, signed: []image.Signed{{By: alice}, {By: alice}}, want: "is signed by 1 of the rule's signers, and needs 2",
		},
		"one signer under two entries": {
			verify: overlap, signed: []image.Signed{{By: alice}, {By: alice}}, want: "is signed by 1 of the rule's signers, and needs 2",
		},
		"two signers under overlapping entries": {verify: overlap, signed: []image.Signed{{By: alice}, {By: bob}}},
		"one attestation of several meets the criteria": {verify: attested, signed: []image.Signed{
			{By: alice}, {By: alice, PredicateType: provenance, Statement: statement("laptop")},
			{By: alice, PredicateType: provenance, Statement: statement("ci")},
		}},
		"an attestation alone": {
			verify: attested + ", minSigners: 0",
			signed: []image.Signed{{By: alice, PredicateType: provenance, Statement: statement("ci")}},
		},
		"criteria not met": {
			verify: attested, signed: []image.Signed{{By: alice}, {By: alice, PredicateType: provenance, Statement: statement("laptop")}},
			want: "has an attestation of type " + provenance + " that does not meet spec.verify.attestations[0].match[0]",
		},
		"an attestation of another type": {
			verify: attested, signed: []image.Signed{{By: alice}, {By: alice, PredicateType: "urn:other", Statement: statement("ci")}},
			want: "has no attestation of type " + provenance + " from the rule's signers: one has the type urn:other",
		},
		"an attestation from another signer": {
			verify: attested, signed: []image.Signed{{By: alice}, {By: bob, PredicateType: provenance, Statement: statement("ci")}},
			want: "has no attestation of type " + provenance + " from the rule's signers: one is by bob (issuer ci)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			rules := verifyRules(t, c.verify, "failurePolicy: Ignore")
			result, _ := newRegistry(c.signed...).admit(t, rules, create(t, podWith("", shop+"web:1")))
			if c.want == "" {
				assert.Empty(t, result.Rejections)
				assert.Len(t, result.Patch, 1)
			} else {
				assert.Equal(t, []string{system + `/signed: "the image ` + shop + `web:1 ` + c.want + `"`}, result.Rejections)
			}
		})
	}
}

func TestVerifyAdmitsOnlyADigestThatVerifies(t *testing.T) {
	r, rules := newRegistry(image.Signed{By: alice}), verifyRules(t, "", "")
	for text, want := range map[string]string{
		signedWeb:                      "",
		shop + "web:2@" + signedDigest: "", // the tag has moved since the mutating call
		shop + "web:1@" + otherDigest:  "has no signature",
		shop + "web:1":                 "is not pinned to a digest",
		shop + "web:2":                 "has no signature",
		shop + "Web":                   "is not a valid image name",
	} {
		result, _ := r.admit(t, rules, validating(create(t, podWith("", text))))
		if want == "" {
			assert.Empty(t, result.Denial())
		} else {
			assert.Contains(t, result.Denial(), "the image "+text+" "+want)
		}
	}
}

func TestVerifyOfAPodThatAnOutageWouldLetIn(t *testing.T) {
	denial := func(verify, text string) string {
		req := validating(create(t, podWith("", text)))
		req.InOutage = true
		result, _ := newRegistry(image.Signed{By: alice}).admit(t, verifyRules(t, verify, ""), req)
		return result.Denial()
	}
	assert.Contains(t, denial("", shop+"web:1"), "web:1 needs a digest")
	assert.Empty(t, denial("", signedWeb))
	assert.Empty(t, denial("signers: [], pinOnly: true", shop+"web:1"))
}

func TestVerifyWithAnUnreachableRegistry(t *testing.T) {
	r := newRegistry(image.Signed{By: alice})
	result, _ := r.admit(t, verifyRules(t, "", ""), create(t, podWith("", shop+"web:down")))
	assert.Contains(t, result.Denial(), "could not be evaluated: the image "+shop+"web:down: no answer")

	open := verifyRules(t, "", "failurePolicy: Ignore")
	result, images := r.admit(t, open, create(t, podWith("", shop+"web:down", shop+"web:1")))
	assert.Empty(t, result.Rejections)
	assert.Len(t, result.Warnings, 1)
	assert.Equal(t, []string{shop + "web:down", signedWeb}, images)

	result, _ = r.admit(t, open, create(t, podWith("", shop+"web:down", shop+"web:2")))
	assert.Contains(t, result.Denial(), "web:2 has no signature", "an unreachable image must not carry an unsigned one in")
}

func TestVerifyAsksAgainOnlyAboutFailures(t *testing.T) {
	r, rules := newRegistry(image.Signed{By: alice}), verifyRules(t, "", "failurePolicy: Ignore")
	r.cached = map[string]*image.Answer{signedDigest: r.fresh["1"], "1": {Digest: signedDigest}, "down": {Digest: otherDigest}}
	result, _ := r.admit(t, rules, create(t, podWith("", signedWeb)))
	assert.Empty(t, result.Rejections)
	assert.Empty(t, r.fetches)

	result, _ = r.admit(t, rules, create(t, podWith("", shop+"web:1")))
	assert.Empty(t, result.Rejections, "it has been signed since")
	result, _ = r.admit(t, rules, create(t, podWith("", shop+"web:down")))
	assert.Contains(t, result.Denial(), "has no signature", "an outage does not take back a rejection")
}

func TestVerifyLeavesUnchangedImagesAlone(t *testing.T) {
	unsigned, pinned := shop+"web:2", shop+"web:1@"+otherDigest
	for name, c := range map[string]struct {
		spec, stored, requested, want string
		images                        []string
		asks                          bool
	}{
		"a Pod older than the rule": {stored: podWith("", unsigned), requested: podWith("a: b", unsigned), images: []string{unsigned}},
		"a tag that has moved":      {stored: podWith("", pinned), requested: podWith("", shop+"web:1"), images: []string{pinned}},
		"a new image beside an old one": {
			stored: podWith("", unsigned, "other"), requested: podWith("", unsigned, shop+"web:1"),
			images: []string{unsigned, signedWeb}, asks: true,
		},
		"a new unsigned image": {stored: podWith("", signedWeb), requested: podWith("", unsigned), want: "has no signature", asks: true},
		"the end of an exception": {
			spec:   `exceptions: [{reason: old, match: [{select: $.metadata.labels.old}]}]`,
			stored: podWith("old: x", pinned), requested: podWith("", pinned), want: "has no signature", asks: true,
		},
		"a label that brings a Pod with a tag under the rule": {
			spec:   `match: [{select: $.metadata.labels.prod}]`,
			stored: podWith("", shop+"web:1"), requested: podWith("prod: x", shop+"web:1"), want: "runs without a digest", asks: true,
		},
		"scaling a workload": {stored: deploymentWith(1, "", unsigned), requested: deploymentWith(2, "", unsigned)},
		"a rollout": {
			stored: deploymentWith(1, "", unsigned), requested: deploymentWith(1, "a: b", unsigned), want: "has no signature", asks: true,
		},
		"a rollout with allowExisting": {
			spec: "allowExisting: true", stored: deploymentWith(1, "", unsigned), requested: deploymentWith(1, "a: b", unsigned),
		},
		"a rollout during an outage": {
			stored: deploymentWith(1, "", shop+"web:down"), requested: deploymentWith(1, "a: b", shop+"web:down"), asks: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRegistry(image.Signed{By: alice})
			result, images := r.admit(t, verifyRules(t, "", c.spec), update(t, c.stored, c.requested))
			assert.Equal(t, c.asks, r.fetches != nil)
			if c.want != "" {
				assert.Contains(t, result.Denial(), c.want)
				return
			}
			assert.Empty(t, result.Rejections)
			assert.Equal(t, c.images, images)
		})
	}
}

func TestVerifyCoversDebugContainers(t *testing.T) {
	stored := podWith("", shop+"web:2")
	debugged := strings.Replace(stored, "containers:", "ephemeralContainers: [{name: e, image: '"+shop+"web:1'}], containers:", 1)
	req := update(t, stored, debugged)
	req.Resource = kube.Resource{Name: "pods", Subresource: "ephemeralcontainers"}
	result, images := newRegistry(image.Signed{By: alice}).admit(t, verifyRules(t, "", ""), req)
	assert.Empty(t, result.Rejections)
	assert.Equal(t, []string{shop + "web:2", signedWeb}, images)
}

func TestVerifyCoversImageVolumes(t *testing.T) {
	// The volume has the name of the container.
	mounting := func(object, reference string) string {
		volumes := "volumes: [{name: tmp, emptyDir: {}}, {name: c0, image: {reference: '" + reference + "'}}], "
		return strings.Replace(object, "containers:", volumes+"containers:", 1)
	}
	pod, unsigned := podWith("", "other"), shop+"web:2"
	for name, c := range map[string]struct{ spec, stored, requested, want, denial string }{
		"signed":            {requested: mounting(pod, shop+"web:1"), want: signedWeb},
		"not matched":       {requested: mounting(pod, "data"), want: "data"},
		"unsigned":          {requested: mounting(pod, unsigned), denial: "the image " + unsigned + " has no signature"},
		"in a workload":     {requested: mounting(deploymentWith(1, "", "other"), unsigned), denial: "has no signature"},
		"older than a rule": {stored: mounting(pod, unsigned), requested: mounting(pod, unsigned), want: unsigned},
		"applied again": {
			stored: mounting(pod, shop+"web:1@"+otherDigest), requested: mounting(pod, shop+"web:1"), want: shop + "web:1@" + otherDigest,
		},
		"an old container's image is new in a volume": {
			spec: "allowExisting: true", stored: deploymentWith(1, "", unsigned),
			requested: mounting(deploymentWith(1, "", unsigned), unsigned), denial: "has no signature",
		},
		"a criterion on the image": {
			spec:      `failurePolicy: Fail, match: [{select: '@.image', matchRegex: web}]`,
			requested: mounting(pod, unsigned), denial: "has no signature",
		},
		"an exception for the image": {
			spec:      `exceptions: [{reason: old, match: [{select: '@.image', matchRegex: web}]}]`,
			requested: mounting(pod, unsigned), want: unsigned,
		},
	} {
		t.Run(name, func(t *testing.T) {
			req := create(t, c.requested)
			if c.stored != "" {
				req = update(t, c.stored, c.requested)
			}
			result, images := newRegistry(image.Signed{By: alice}).admit(t, verifyRules(t, "", c.spec), req)
			if c.denial != "" {
				assert.Contains(t, result.Denial(), c.denial)
				return
			}
			assert.Empty(t, result.Rejections)
			assert.Equal(t, []string{"other", "", c.want}, images)
		})
	}
	result, _ := newRegistry(image.Signed{By: alice}).admit(t, verifyRules(t, "", ""), validating(create(t, mounting(pod, shop+"web:1"))))
	assert.Contains(t, result.Denial(), "is not pinned to a digest")
}

func TestAPodInheritsWhatAnotherRuleHasPinned(t *testing.T) {
	const spec = `containers: [{name: a, image: ` + shop + `web}], volumes: [{name: a, image: {reference: '` + shop + `web:2'}}]`
	req := create(t, `{apiVersion: v1, kind: Pod, metadata: {name: db-0, `+controlledBy("StatefulSet", "db")+`}, spec: {`+spec+`}}`)
	req.UserInfo = parse(t, "{username: '"+guard.ControllerManager+"'}")
	workload := parse(t, appsWorkload("StatefulSet", "db", "", "")).WithPath([]string{"spec", "template", "spec"}, parse(t, "{"+spec+"}"))
	req.Workloads = storedWorkloads{"db": workload}
	rules := snapshot(verifyRule(t, "pin", "signers: [], pinOnly: true", ""), verifyRule(t, "signed", "", "allowExisting: true"))
	result, images := newRegistry().admit(t, rules, req)
	require.Empty(t, result.Rejections)
	assert.Equal(t, []string{shop + "web:latest@" + signedDigest, shop + "web:2@" + otherDigest}, images)

	req.Object = result.Object
	result, _ = newRegistry().admit(t, rules, validating(req))
	assert.Empty(t, result.Rejections)
}

func TestVerifyActionsAndExceptions(t *testing.T) {
	r := newRegistry(image.Signed{By: alice})
	warning := verifyRules(t, "", "action: Warn")
	result, _ := r.admit(t, warning, validating(create(t, podWith("", shop+"web:1", shop+"web:2"))))
	assert.Empty(t, result.Rejections)
	assert.Equal(t, []string{"ModRule " + system + "/signed would reject this: the image " + shop +
		"web:2 has no signature from the rule's signers"}, result.Warnings)
	result, _ = r.admit(t, warning, create(t, podWith("", shop+"web:1")))
	assert.Empty(t, result.Patch)
	assert.Empty(t, result.Warnings)

	excepting := verifyRules(t, "", `exceptions: [{reason: vendor, match: [{select: '@.name', matchValue: c0}]}]`)
	result, images := r.admit(t, excepting, create(t, podWith("", shop+"web:2", shop+"web:1")))
	assert.Empty(t, result.Rejections)
	assert.Equal(t, []string{shop + "web:2", signedWeb}, images)
}

func TestVerifyWithAModRuleExceptionThatWarns(t *testing.T) {
	rules := excepted(t, `{type: Verify, targetNamespaceRegex: team, verify: {images: ['**'], signers: [{issuer: ci, subject: alice}]}}`,
		`action: Warn, match: [{select: '@.name', matchValue: c0}]`)
	r := newRegistry(image.Signed{By: alice})
	result, images := r.admit(t, rules, create(t, podWith("", shop+"web:2", shop+"web:1")))
	assert.Empty(t, result.Rejections)
	assert.Len(t, result.Warnings, 1)
	assert.Equal(t, []string{shop + "web:2", signedWeb}, images)

	r.fetches = nil
	result, _ = r.admit(t, rules, update(t, podWith("", images...), podWith("a: b", images...)))
	assert.Empty(t, result.Warnings)
	assert.Empty(t, r.fetches)
}

func TestPinOnly(t *testing.T) {
	r, rules := newRegistry(), verifyRules(t, "signers: [], pinOnly: true", "")
	_, images := r.admit(t, rules, create(t, podWith("", shop+"web:2")))
	assert.Equal(t, []string{shop + "web:2@" + otherDigest}, images)
	r.fetches = nil
	for _, object := range []string{podWith("", images[0]), deploymentWith(1, "", shop+"web:2")} {
		result, _ := r.admit(t, rules, validating(create(t, object)))
		assert.Empty(t, result.Rejections)
	}
	assert.Empty(t, r.fetches)
}

func TestAttestationCriteriaReadLookupsOfTheObject(t *testing.T) {
	rules := verifyRules(t,
		`attestations: [{predicateType: 'urn:a', match: [{select: '$.predicate.team == $.syntheticRefs.owner.data.team'}]}]`,
		`refs: [{as: owner, apiVersion: v1, kind: ConfigMap, name: '{{ .Target.metadata.name }}'}]`)
	for team, rejected := range map[string]bool{"red": false, "blue": true} {
		req := create(t, podWith("", signedWeb))
		req.Cluster = &cluster{objects: map[string]*doc.Value{"ConfigMap/p": parse(t, `{data: {team: red}}`)}}
		statement := parse(t, `{predicate: {team: `+team+`}}`)
		r := newRegistry(image.Signed{By: alice}, image.Signed{By: alice, PredicateType: "urn:a", Statement: statement})
		result, _ := r.admit(t, rules, req)
		assert.Equal(t, rejected, result.Rejections != nil, team)
	}
}

func TestVerifyBoundsTheImagesOfOneRequest(t *testing.T) {
	var images []string
	for i := range 300 {
		images = append(images, fmt.Sprintf("%sweb%d:1", shop, i))
	}
	r := newRegistry(image.Signed{By: alice})
	result, _ := r.admit(t, verifyRules(t, "", "failurePolicy: Ignore"), create(t, podWith("", images...)))
	assert.Contains(t, result.Denial(), "too many for one request")
	assert.Empty(t, r.fetches)
}

func TestInvalidVerifyRules(t *testing.T) {
	der, err := x509.MarshalPKIXPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	require.NoError(t, err)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	const images = `images: ['**'], `
	const signer = `signers: [{issuer: a, subject: b}], `
	for _, c := range [][2]string{
		{`pinOnly: true`, "spec.verify.images: Required"},
		{images, "spec.verify.signers: Required"},
		{images + signer + `pinOnly: true`, "only pins has no signers"},
		{images + `signers: [{subject: b}]`, "signers[0].issuer: Required"},
		{images + `signers: [{issuer: a}]`, "either subject or subjectRegex"},
		{images + `signers: [{issuer: a, subjectRegex: 'a)|(b'}]`, "unexpected )"},
		{images + `signers: [{publicKey: cosign.pub}]`, "must be PEM"},
		{images + signer + `minSigners: 2`, "must be from 1 to the number of signers, 1"},
		{images + signer + `minSigners: 0`, "must be from 1"},
		{images + signer + `trustedRoot: '{}'`, "mediaType"},
		{images + signer + `attestations: [{predicateType: spdxjson}]`, "must be the URI"},
		{images + fmt.Sprintf(`signers: [{publicKey: %q}]`, key+key), "must be one key"},
		{images + fmt.Sprintf(`signers: [{publicKey: %q}, {publicKey: %q}]`, key, strings.ReplaceAll(key, "\n", "\r\n")), "same signer"},
	} {
		verify, want := c[0], c[1]
		spec := parse(t, `{metadata: {namespace: `+system+`}, spec: {type: Verify, verify: {`+verify+`}}}`)
		_, errs := rule.Load(spec.JSON(), system, nil)
		require.Len(t, errs, 1, verify)
		assert.ErrorContains(t, errs[0], want)
	}
	tenants := parse(t, `{metadata: {namespace: team}, spec: {type: Verify, verify: {`+images+`pinOnly: true}}}`)
	_, errs := rule.Load(tenants.JSON(), system, nil)
	assert.ErrorContains(t, errs.ToAggregate(), "must be in the system namespace")
}
