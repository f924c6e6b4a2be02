package lint

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/doc"
	"dragnet/core/lang/render"
	"dragnet/core/yamldoc"
)

// Invalid is the Check of the errors for which a rule is refused.
const Invalid = "invalid"

var (
	// position is how selects, templates and CEL begin their errors.
	position = regexp.MustCompile(`^(?:line (\d+)(?:, column (\d+))?|column (\d+)): `)
	// culprit is how other errors quote what is wrong.
	culprit = regexp.MustCompile("(?:function|template|reference|before it, not) \"([^\"]+)\"|error parsing regexp: [^`]*`(.+)`$|" +
		"^(#\\d+) |^(@) stands|^(~) must|^(\\{\\{.*\\}\\}): ")
)

// Errors turns the errors of compiling a rule, which is written as manifest, into findings.
func Errors(errs field.ErrorList, manifest *doc.Value) []Finding {
	findings := make([]Finding, len(errs))
	for i, err := range errs {
		f := Finding{Check: Invalid, Severity: Error, Field: err.Field, Message: err.Detail}
		f.Mark.OnKey = err.Type == field.ErrorTypeForbidden
		if err.Detail == "" || err.Type == field.ErrorTypeNotSupported || err.Type == field.ErrorTypeRequired {
			f.Message = err.ErrorBody()
		}
		source, known := err.BadValue.(string)
		if written := fieldOf(manifest, err.Field); !known && written.Kind() == doc.String {
			source, known = written.Text(), true
		}
		if found := position.FindStringSubmatch(f.Message); found != nil && known {
			line, _ := strconv.Atoi(found[1])
			column, _ := strconv.Atoi(found[2] + found[3])
			f.Mark.Offset, f.Message = offsetOf(source, line, column), f.Message[len(found[0]):]
		} else if strings.HasPrefix(f.Message, notYAML) && known {
			f.Mark.Offset, f.Message = locateInValue(source, f.Message)
		} else if found := culprit.FindStringSubmatch(f.Message); found != nil {
			f.Mark.Text = strings.Join(found[1:], "")
		}
		findings[i] = f
	}
	return findings
}

// fieldOf follows a path such as spec.patch[0].value.
func fieldOf(v *doc.Value, path string) *doc.Value {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if index, err := strconv.Atoi(step); err == nil {
			v = v.At(index)
		} else {
			v = v.Get(step)
		}
	}
	return v
}

// notYAML begins the error of a value that is written as text.
const notYAML = "not valid YAML: "

// locateInValue finds the mistake in the YAML of such a value. It returns message if that lies in what the actions print.
func locateInValue(source, message string) (offset int, cause string) {
	var yaml strings.Builder
	for text, action := range render.SplitActions(source) {
		yaml.WriteString(text)
		if action != "" {
			yaml.WriteString("x" + strings.Repeat("\n", strings.Count(action, "\n")))
		}
	}
	_, err := yamldoc.Parse(yaml.String())
	if err == nil {
		return 0, message
	}
	found := yamldoc.Locate(yaml.String(), err)
	return offsetOf(source, found.Line+1, 1), notYAML + found.Message
}

// offsetOf counts lines and characters from 1.
func offsetOf(source string, line, column int) int {
	start := 0
	for ; line > 1; line-- {
		start += strings.IndexByte(source[start:], '\n') + 1
	}
	for offset := range source[start:] {
		column--
		if column <= 0 {
			return start + offset
		}
	}
	return len(source)
}
