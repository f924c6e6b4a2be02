package yamldoc

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
)

// sexagesimal matches what other readers of YAML 1.1 take for a number in base 60, such as 80:80.
var sexagesimal = regexp.MustCompile(`^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$`)

// ToNode converts v, quoting strings where kubectl would otherwise read something else.
func ToNode(v *doc.Value) *yaml.Node {
	switch v.Kind() {
	case doc.String:
		return stringNode(v.Text())
	case doc.Bool, doc.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text()}
	case doc.List:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, m := range v.Members() {
			n.Content = append(n.Content, ToNode(m.Value))
		}
		return n
	case doc.Object:
		n := &yaml.Node{Kind: yaml.MappingNode}
		for _, m := range v.Members() {
			n.Content = append(n.Content, stringNode(m.Key), ToNode(m.Value))
		}
		return n
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
}

func stringNode(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	// The encoder writes block scalars that it cannot read back when they begin with white space.
	unsafeBlock := strings.Contains(s, "\n") && strings.TrimLeft(s, " \t\r\n") != s
	if typed(s) != nil || s == "<<" || unsafeBlock || strings.ContainsAny(s, "\u0085\u2028\u2029") ||
		s[0] <= '9' && sexagesimal.MatchString(s) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Marshal writes v as YAML in the layout of kubectl.
func Marshal(v *doc.Value) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(ToNode(v)), encoder.Close())
	return out.Bytes(), err
}
