package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
)

// maxSteps bounds a path, and with it the nesting that missing parents can add.
const maxSteps = 100

var (
	placeholder = regexp.MustCompile(`#[0-9]{1,4}`)
	badEscape   = regexp.MustCompile(`~([^01]|$)`)
)

// path is a JSON pointer with placeholders.
type path struct {
	// relative says that it begins at the selected item.
	relative bool
	segments []segment
	// keys is one more than the highest N of any #N.
	keys int
}

// segment is pieces that are joined to one step, whatever text they give.
type segment []piece

// piece is a template action, a captured key, or else text.
type piece struct {
	action *render.Text
	key    int // N+1 for #N
	text   string
}

// step is a segment with its placeholders filled.
type step struct {
	key string
	// item, if set, pins the step to the list item that the select found, wherever it has moved.
	item *selector.Key
}

func compilePath(source string) (path, error) {
	p := path{relative: source == "." || strings.HasPrefix(source, "./")}
	if p.relative {
		source = source[1:]
	} else if !strings.HasPrefix(source, "/") {
		return p, errors.New("a path begins with /, as in /metadata/labels/team, or with . for the selected item")
	}
	for text, action := range render.SplitActions(source) {
		if badEscape.MatchString(text) {
			return p, errors.New("~ must be followed by 0 (for ~) or 1 (for /)")
		}
		for i, part := range strings.Split(text, "/") {
			if i > 0 {
				p.segments = append(p.segments, nil)
			}
			p.addText(doc.UnescapeStep(part))
		}
		if len(p.segments) > maxSteps {
			return p, fmt.Errorf("a path has at most %d steps", maxSteps)
		}
		if action != "" {
			template, err := render.CompileText(action)
			if err != nil {
				return p, fmt.Errorf("%s: %w", action, err)
			}
			p.add(piece{action: template}, template.Keys())
		}
	}
	return p, nil
}

func (p *path) add(next piece, keys int) {
	last := &p.segments[len(p.segments)-1]
	*last, p.keys = append(*last, next), max(p.keys, keys)
}

func (p *path) addText(text string) {
	keys := placeholder.FindAllString(text, -1)
	for i, plain := range placeholder.Split(text, -1) {
		if plain != "" {
			p.add(piece{text: plain}, 0)
		}
		if i < len(keys) {
			n, _ := strconv.Atoi(keys[i][1:])
			p.add(piece{key: n + 1}, n+1)
		}
	}
}

func (p *path) reads() (paths [][]string) {
	for _, piece := range slices.Concat(p.segments...) {
		if piece.action != nil {
			paths = append(paths, piece.action.Reads()...)
		}
	}
	return paths
}

// fill appends the steps of the path for one result of the select.
func (p *path) fill(steps []step, in *render.Input) ([]step, error) {
	item := &in.Item
	if p.keys > len(item.Keys) {
		return nil, fmt.Errorf("the path uses #%d, but a result captured only %d keys", p.keys-1, len(item.Keys))
	}
	if p.relative && item.Location == nil {
		return nil, errors.New("the path is relative, but the selected item is not part of the object")
	}
	for i := 0; p.relative && i < len(item.Location); i++ {
		steps = append(steps, pinned(&item.Location[i]))
	}
	towardsItem := !p.relative // the steps so far lead towards the selected item
	for i, s := range p.segments {
		key, captured, err := s.fill(in)
		if err != nil {
			return nil, fmt.Errorf("step %d of the path: %w", i+1, err)
		}
		towardsItem = towardsItem && i < len(item.Location) && item.Location[i].String() == key
		if towardsItem && captured {
			steps = append(steps, pinned(&item.Location[i]))
		} else {
			steps = append(steps, step{key: key})
		}
	}
	return steps, nil
}

func pinned(key *selector.Key) step {
	if key.IsIndex() {
		return step{key.String(), key}
	}
	return step{key: key.String()}
}

func (s segment) fill(in *render.Input) (key string, captured bool, err error) {
	for _, piece := range s {
		text := piece.text
		if piece.key > 0 {
			text, captured = in.Item.Keys[piece.key-1].String(), true
		} else if piece.action != nil {
			text, err = piece.action.Render(in)
			if err == nil && text == "" && len(s) == 1 {
				err = errors.New("it is empty")
			}
			if err != nil {
				return "", false, err
			}
		}
		key += text
	}
	return key, captured, nil
}

var errRefs = errors.New("synthetic references are not part of the object")

// throughView turns steps into a view of the pod template into the real ones. It reports false if
// the object has no such place.
func throughView(steps []step, object *doc.Value) ([]step, bool, error) {
	if len(steps) < 2 || !eval.IsView(steps[1].key) {
		return nil, false, errRefs
	}
	keys, ok := eval.TemplatePath(object)
	var real []step
	for _, key := range keys {
		real = append(real, step{key: key})
	}
	switch view, rest := steps[1].key, steps[2:]; {
	case view == eval.PodMetadata:
		return slices.Concat(real, []step{{key: "metadata"}}, rest), ok, nil
	case view == eval.PodSpec:
		return slices.Concat(real, []step{{key: "spec"}}, rest), ok, nil
	case len(rest) < 2:
		return nil, false, errors.New("containers joins three lists; write to one of them through podSpec")
	default:
		spec := object.Get(keys...).Get("spec")
		i, err := strconv.Atoi(rest[0].key)
		list, position := eval.ContainerPlace(spec, i)
		item := step{strconv.Itoa(position), &selector.Key{In: spec.Get(list), Position: position}}
		return slices.Concat(real, []step{{key: "spec"}, {key: list}, item}, rest[1:]), ok && err == nil && list != "", nil
	}
}

func pointer(steps []step) doc.Pointer {
	p := make(doc.Pointer, len(steps))
	for i, s := range steps {
		p[i] = s.key
	}
	return p
}
