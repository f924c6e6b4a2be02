package patch

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/selector"
)

// maxSteps bounds a path, and with it the nesting that missing parents can add.
const maxSteps = 100

var (
	placeholder = regexp.MustCompile(`#[0-9]{1,4}`)
	badEscape   = regexp.MustCompile(`~([^01]|$)`)
)

// path is a JSON pointer with placeholders.
type path struct {
	segments []segment
	// keys is one more than the highest N of any #N.
	keys int
}

// segment is texts with a captured key between each two.
type segment struct {
	texts []string
	keys  []int
}

// step is a segment with its placeholders filled.
type step struct {
	key string
	// item, if set, pins the step to the list item that the select found, wherever it has moved.
	item *selector.Key
}

func compilePath(source string) (path, error) {
	rest, ok := strings.CutPrefix(source, "/")
	switch {
	case !ok:
		return path{}, errors.New("a path begins with /, as in /metadata/labels/team")
	case badEscape.MatchString(rest):
		return path{}, errors.New("~ must be followed by 0 (for ~) or 1 (for /)")
	case strings.Count(source, "/") > maxSteps:
		return path{}, fmt.Errorf("a path has at most %d steps", maxSteps)
	}
	var p path
	for text := range strings.SplitSeq(rest, "/") {
		text = doc.UnescapeStep(text)
		s := segment{texts: []string{text}}
		for _, found := range placeholder.FindAllString(text, -1) {
			n, _ := strconv.Atoi(found[1:])
			s.keys, p.keys = append(s.keys, n), max(p.keys, n+1)
		}
		if s.keys != nil {
			s.texts = placeholder.Split(text, -1)
		}
		p.segments = append(p.segments, s)
	}
	return p, nil
}

// fill appends the steps of the path for one result of the select.
func (p *path) fill(steps []step, item *selector.Item) ([]step, error) {
	if p.keys > len(item.Keys) {
		return nil, fmt.Errorf("the path uses #%d, but a result captured only %d keys", p.keys-1, len(item.Keys))
	}
	onTheWay := true // the steps so far lead towards the selected item
	for i, s := range p.segments {
		next := step{key: s.texts[0]}
		for j, n := range s.keys {
			next.key += item.Keys[n].String() + s.texts[j+1]
		}
		onTheWay = onTheWay && i < len(item.Location) && item.Location[i].String() == next.key
		if onTheWay && s.keys != nil && item.Location[i].IsIndex() {
			next.item = &item.Location[i]
		}
		steps = append(steps, next)
	}
	return steps, nil
}

func pointer(steps []step) doc.Pointer {
	p := make(doc.Pointer, len(steps))
	for i, s := range steps {
		p[i] = s.key
	}
	return p
}
