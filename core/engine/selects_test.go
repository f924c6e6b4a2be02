package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

const selected = `{apiVersion: v1, kind: Pod, metadata: {labels: {weight: heavy}}, spec: {hostNetwork: true, hostPID: false, containers: [
	{name: a, resources: {limits: {cpu: 500m, memory: 1Gi}, requests: {cpu: "2", memory: 900Mi}}, tty: false, stdin: true},
	{name: b, resources: {limits: {cpu: "16"}}, tty: false, stdin: false}]}}`

func TestSelectsGiveTheAnswerThatTheyRead(t *testing.T) {
	const first, typeError = "$.spec.containers[0].resources", "$.metadata.labels.weight * 2 > 10"
	for criterion, want := range map[string]bool{
		`'` + first + `.limits.cpu > 4'`:                                                         false,
		`'` + first + `.limits.cpu < "4"'`:                                                       true,
		`'` + first + `.limits.cpu <= 0.5'`:                                                      true,
		`'` + first + `.limits.cpu == 0.5'`:                                                      true,
		`'` + first + `.limits.cpu != 0.5'`:                                                      false,
		`'` + first + `.limits.memory >= "1024Mi"'`:                                              true,
		`'` + first + `.limits.memory > "1G"'`:                                                   true,
		`'` + first + `.requests.memory < ` + first + `.limits.memory'`:                          true,
		`'` + first + `.limits.cpu * 4 == ` + first + `.requests.cpu'`:                           true,
		`'$.spec.containers[? @.resources.limits.cpu > "4"].name', matchValue: b, matchFor: All`: true,
		`'$.metadata.labels.weight > 4 || $.metadata.labels.weight <= 4'`:                        false,
		`'$.metadata.labels.weight < "m" && "G" < "k"'`:                                          true,

		`'$.spec.containers[*].tty'`:                              false,
		`'$.spec.containers[*].tty', negate: true`:                true,
		`'$.spec.containers[*].stdin'`:                            true,
		`'$.spec.containers[*].stdin', matchFor: All`:             false,
		`'$.spec.containers[*].tty', matchValue: 'false'`:         true,
		`'$.spec[? @ == false]'`:                                  true,
		`'$.spec.containers[*].tty || $.spec.hostPID'`:            false,
		`'$.spec.containers[*].stdin && $.spec.hostNetwork'`:      true,
		`'!$.spec.containers[*].tty'`:                             true,
		`'!$.spec.containers[? @.name == "c"]'`:                   true,
		`'$.spec.containers[*].tty ? true : false'`:               false,
		`'$.spec.containers[? @.resources[? @.memory == "2Gi"]]'`: false,

		`'` + typeError + ` || $.spec.hostNetwork'`:                   true,
		`'$.spec.hostPID || ` + typeError + ` || $.spec.hostNetwork'`: true,
		`'` + typeError + ` || $.spec.hostPID'`:                       false,
		`'!(` + typeError + ` || $.spec.hostPID)'`:                    false,
		`'` + typeError + ` && $.spec.hostNetwork'`:                   false,
		`'!(` + typeError + ` && $.spec.hostPID)'`:                    true,
		`'!(` + typeError + ` && $.spec.hostNetwork)'`:                false,
		`'$.spec.containers[? @.name * 2 > 1 || @.stdin]'`:            true,
		`'$.spec.containers[? !(@.name * 2 > 1 && @.tty)]'`:           true,
	} {
		// With two rules the index takes part.
		spec := fmt.Sprintf("{type: Reject, match: [{select: %s}]}", criterion)
		for _, specs := range [][]string{{spec}, {spec, spec}} {
			result, _ := admit(t, rulesOf(t, specs...), create(t, selected))
			assert.Equal(t, want, len(result.Rejections) == len(specs), "%d of %s", len(specs), criterion)
		}
	}
}
