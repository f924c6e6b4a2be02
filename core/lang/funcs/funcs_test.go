package funcs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
	"dragnet/core/yamldoc"
)

func TestFunctions(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for call, want := range map[string]string{
		`imageRegistry: [busybox]`:                              `docker.io`,
		`imageRegistry: ["LocalHost:5000/a"]`:                   `localhost:5000`,
		`imageRegistry: [index.docker.io/a/b]`:                  `docker.io`,
		`imageRegistry: ["not an image"]`:                       `null`,
		`imageRepository: ["busybox:1"]`:                        `library/busybox`,
		`imageTag: ["a.io:5000/b"]`:                             `latest`,
		`imageTag: ["b@` + digest + `"]`:                        `""`,
		`imageDigest: ["b:1@` + digest + `"]`:                   digest,
		`withRegistry: [m.io/, "q.io/b:1@` + digest + `"]`:      "m.io/b:1@" + digest,
		`withRegistry: [m.io/hub, "b@` + digest + `"]`:          "m.io/hub/library/b@" + digest,
		`withRegistry: [m.io/hub, m.io/hub/library/b]`:          `m.io/hub/library/b`,
		`withRegistry: [m.io, m.io.other.test/b]`:               `m.io/b`,
		`withRegistry: ["", b]`:                                 `null`,
		`quantity: [100m]`:                                      `0.1`,
		`quantity: [1.5Gi]`:                                     `1610612736`,
		`quantity: ["64e+0000"]`:                                `64`,
		`quantity: ["1e999999999"]`:                             `1.7976931348623157e+308`,
		`quantity: [1100u]`:                                     `0.0011`,
		`quantity: [2300m]`:                                     `2.3`,
		`quantity: [-300m]`:                                     `-0.3`,
		`quantity: ["1e30"]`:                                    `1e+30`,
		`quantity: [2000m]`:                                     `2`,
		`quantity: [999999Gi]`:                                  `1073740750258176`,
		`quantity: [3Ki]`:                                       `3072`,
		`quantity: [3M]`:                                        `3000000`,
		`quantity: [3K]`:                                        `null`,
		`quantity: [2]`:                                         `2`,
		`quantity: [lots]`:                                      `null`,
		`inCIDR: ["010.0.0.1", 10.0.0.0/8]`:                     `true`,
		`inCIDR: ["::ffff:10.0.0.1", ["fd00::/8", 10.0.0.0/8]]`: `true`,
		`inCIDR: [10.1.0.0/16, 10.0.0.0/8]`:                     `true`,
		`inCIDR: [10.0.0.0/7, 10.0.0.0/8]`:                      `false`,
		`inCIDR: [none, 0.0.0.0/0]`:                             `false`,
	} {
		parsed, err := yamldoc.Parse(call + "\nwant: " + want)
		require.NoError(t, err)
		var args []*doc.Value
		for _, m := range parsed.At(0).Members() {
			args = append(args, m.Value)
		}
		assert.Equal(t, string(parsed.Get("want").JSON()), string(funcs.All()[parsed.Members()[0].Key].Call(args).JSON()), call)
	}
}
