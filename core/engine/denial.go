package engine

import (
	"slices"
	"strings"
)

const (
	denialPrefix = "operation rejected by the following ModRule(s): "
	// maxInOneLine is how many reasons still read well in the one line that KubeMod gives.
	maxInOneLine = 2
	// closingMarks stay at the end of a list of words.
	closingMarks = ".,:;"
)

// Denial returns the message that refuses the request, or "" if it is allowed.
func (r *Result) Denial() string {
	if len(r.Rejections) == 0 {
		return ""
	}
	reasons := mergeRejections(r.Rejections)
	if len(reasons) <= maxInOneLine && r.Expired == nil {
		return denialPrefix + strings.Join(reasons, ",")
	}
	return denialPrefix + "\n- " + strings.Join(slices.Concat(reasons, r.Expired), "\n- ")
}

// mergedRejection stands for the messages of one rule that differ in one word, which names their item.
type mergedRejection struct {
	rule  string
	words []string
	// items holds each version of the word at that position. It is nil while there is only one message.
	items    []string
	position int
}

// mergeRejections turns "a needs a limit" and "b needs a limit" into "a, b needs a limit".
func mergeRejections(rejections []string) (reasons []string) {
	var merged []*mergedRejection
	firstOfRule := 0
	for _, rejection := range rejections {
		id, message, _ := strings.Cut(rejection, `: "`)
		next := &mergedRejection{rule: id, words: strings.Split(strings.TrimSuffix(message, `"`), " ")}
		if len(merged) > 0 && merged[firstOfRule].rule != id {
			firstOfRule = len(merged)
		}
		if !slices.ContainsFunc(merged[firstOfRule:], func(m *mergedRejection) bool { return m.add(next.words) }) {
			merged = append(merged, next)
		}
	}
	for _, m := range merged {
		reasons = append(reasons, m.String())
	}
	return reasons
}

// add reports whether m now stands for that message too.
func (m *mergedRejection) add(words []string) bool {
	if len(words) != len(m.words) {
		return false
	}
	at := -1
	for i, word := range words {
		if word == m.words[i] {
			continue
		}
		if at >= 0 || m.items != nil && i != m.position || word == "" || m.words[i] == "" {
			return false
		}
		at = i
	}
	if at >= 0 && m.items == nil {
		m.items, m.position = []string{m.words[at]}, at
	}
	if at >= 0 && !slices.Contains(m.items, words[at]) {
		m.items = append(m.items, words[at])
	}
	return true
}

func (m *mergedRejection) String() string {
	if m.items != nil {
		last := len(m.items) - 1
		var list strings.Builder
		for _, item := range m.items[:last] {
			list.WriteString(strings.TrimRight(item, closingMarks) + ", ")
		}
		m.words[m.position] = list.String() + m.items[last]
	}
	return describeRejection(m.rule, strings.Join(m.words, " "))
}

func describeRejection(id, message string) string {
	if message == "" {
		return id
	}
	return id + `: "` + message + `"`
}
