// Package transcript reads the files and the shell sessions that a page of the manual shows, so that tests can run them.
package transcript

import (
	"regexp"
	"strings"
)

// Step is a file that the reader saves, or a command that the reader types.
type Step struct {
	// File is the name in the first line of a yaml block, such as "# pod.yaml".
	File string
	// Command follows the prompt "$ " in a console block.
	Command string
	// Text is the content of the file, or the output that the page shows for the command.
	Text string
}

var (
	block    = regexp.MustCompile("(?s)```yaml\n(# (\\S+\\.yaml)\n.*?)```|```console\n(.*?)```")
	prompt   = regexp.MustCompile(`(?m)^\$ `)
	readOnly = regexp.MustCompile(`^(dragnet|kubectl get) |--dry-run`)
	spaces   = regexp.MustCompile(` +`)
)

// Steps returns the steps of a page, in order.
func Steps(page string) []Step {
	var steps []Step
	for _, found := range block.FindAllStringSubmatch(page, -1) {
		content, file, session := found[1], found[2], found[3]
		if file != "" {
			steps = append(steps, Step{File: file, Text: content})
		}
		for _, typed := range prompt.Split(session, -1)[1:] {
			command, output, _ := strings.Cut(typed, "\n")
			steps = append(steps, Step{Command: command, Text: output})
		}
	}
	return steps
}

// Repeatable says whether the command only reads, so that a test can repeat it until the cluster has caught up.
func (s Step) Repeatable() bool { return readOnly.MatchString(s.Command) }

// Pattern matches the command's trimmed output. "..." stands for any text, and the columns of a table may have any width.
func (s Step) Pattern() *regexp.Regexp {
	pattern := spaces.ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(s.Text)), " +")
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(pattern, `\.\.\.`, ".*") + "$")
}
