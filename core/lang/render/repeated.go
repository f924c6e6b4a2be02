package render

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/yamldoc"
)

// RepeatedKey is a key that a map in a value has twice.
type RepeatedKey struct {
	Text string
	// Offset is a lower bound for where it stands in the value's source, in bytes.
	Offset int
}

// RepeatedKeys looks into a value that is written as text, unless its YAML is only known once it has run.
func (v *Value) RepeatedKeys() (keys []RepeatedKey) {
	text := v.source
	if v.program != nil && v.program.branches {
		return nil
	} else if v.program != nil {
		text = v.program.markedYAML()
	}
	var root yaml.Node
	_ = yaml.Unmarshal([]byte(text), &root) // it has been compiled
	line, offset := 1, 0
	for _, key := range yamldoc.AllRepeatedKeys(&root) {
		for ; line < key.Line; line++ {
			offset += strings.IndexByte(v.source[offset:], '\n') + 1
		}
		keys = append(keys, RepeatedKey{key.Value, offset})
	}
	return keys
}
