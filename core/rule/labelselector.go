package rule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"dragnet/core/doc"
	"dragnet/core/lang/render"
)

// labelSelector is the selector of a lookup: text in kubectl's syntax, with template actions.
type labelSelector struct {
	constant labels.Selector
	text     *render.Text
}

// SelectorText returns the template of the lookup's selector, or nil.
func (l *Lookup) SelectorText() *render.Text {
	if l.selector == nil {
		return nil
	}
	return l.selector.text
}

// labelText is what a label's key or value can be made of.
var labelText = regexp.MustCompile(`^[-A-Za-z0-9_./]*$`)

// compileLabelSelector takes the JSON of a text, of a Kubernetes LabelSelector, or of a map of labels.
func compileLabelSelector(data []byte) (*labelSelector, error) {
	spec, err := doc.Parse(data)
	if err != nil {
		return nil, err
	}
	source := spec.Text()
	if spec.Kind() != doc.String {
		source, err = selectorText(spec)
		if err != nil {
			return nil, err
		}
	}
	s := &labelSelector{}
	s.text, err = render.CompileText(source)
	if err != nil {
		return nil, err
	}
	sample := withoutActions(source)
	s.constant, err = labels.Parse(sample)
	if sample != source {
		s.constant = nil
	}
	return s, err
}

func withoutActions(source string) string {
	var out strings.Builder
	for text, action := range render.SplitActions(source) {
		out.WriteString(text)
		if action != "" {
			out.WriteString("x")
		}
	}
	return out.String()
}

var operatorForms = map[string]string{"In": "%s in (%s)", "NotIn": "%s notin (%s)", "Exists": "%s%s", "DoesNotExist": "!%s%s"}

func selectorText(spec *doc.Value) (source string, err error) {
	word := func(v *doc.Value) string {
		if !v.IsSet() || v.IsContainer() || !labelText.MatchString(withoutActions(v.Text())) {
			err = fmt.Errorf("%s cannot be part of a label", v.JSON())
		}
		return v.Text()
	}
	exact, expressions := spec.Get("matchLabels"), spec.Get("matchExpressions")
	rest := spec.Without("matchLabels").Without("matchExpressions")
	if exact == nil && expressions == nil {
		exact, rest = spec, nil
	}
	if rest.Len() > 0 || exact.IsSet() && exact.Kind() != doc.Object || expressions.IsSet() && expressions.Kind() != doc.List {
		return "", errors.New("must be text such as app=web, a map of labels, or matchLabels and matchExpressions")
	}
	var terms []string
	for _, m := range exact.Members() {
		terms = append(terms, word(doc.NewString(m.Key))+"="+word(m.Value))
	}
	for _, m := range expressions.Members() {
		var values []string
		for _, value := range m.Value.Get("values").Members() {
			values = append(values, word(value.Value))
		}
		form := operatorForms[m.Value.Get("operator").Text()]
		if form == "" || strings.Contains(form, "(") != (len(values) > 0) {
			return "", errors.New("an expression has the operator In or NotIn with values, or Exists or DoesNotExist without")
		}
		terms = append(terms, fmt.Sprintf(form, word(m.Value.Get("key")), strings.Join(values, ",")))
	}
	return strings.Join(terms, ","), err
}

func (s *labelSelector) reads() [][]string { return s.text.Reads() }

// render selects nothing if an action prints what no label can hold, so printed text never becomes syntax.
func (s *labelSelector) render(in *render.Input) (labels.Selector, error) {
	if s.constant != nil {
		return s.constant, nil
	}
	valid := true
	in.Printing = func(text string) { valid = valid && labelText.MatchString(text) }
	source, err := s.text.Render(in)
	if err != nil {
		return nil, err
	}
	if parsed, err := labels.Parse(source); valid && err == nil && source != "" {
		return parsed, nil
	}
	return labels.Nothing(), nil
}
