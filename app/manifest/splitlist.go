package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"regexp"
	"runtime"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"dragnet/core/doc"
)

// splitLists replaces each List in the file by its parts. A List stays whole unless its parts are certain to read
// the same one by one. So one with a syntax error stays whole, and so does one with an alias to another item.
func (f *File) splitLists() {
	var documents []*Document
	for _, d := range f.Documents {
		documents = append(documents, d.splitList()...)
	}
	f.Documents = documents
}

// span is where an item stands in the text of its List. It reaches to the start of the next.
type span struct {
	start int
	listPart
}

func (d *Document) splitList() []*Document {
	whole := []*Document{d}
	if !bytes.Contains(d.Text, []byte("List")) {
		return whole
	}
	find := findYAMLItems
	if d.File.JSON {
		find = findJSONItems
	}
	items, end := find(d.Text)
	if len(items) == 0 {
		return whole
	}
	list := d.frame(d.Text[:items[0].start], d.Text[end:])
	if list == nil {
		return whole
	}

	spans := slices.Concat([]span{{role: listHead}}, items, []span{{start: end, role: listTail}, {start: len(d.Text)}})
	parts := make([]*Document, len(spans)-1)
	line, column := d.Line, 0
	for i := range parts {
		part, text := &spans[i].listPart, d.Text[spans[i].start:spans[i+1].start]
		part.list, part.index, part.column = list, i-1, column
		parts[i] = &Document{File: d.File, Text: text, Line: line, part: part}
		line += countLines(text)
		lastLine := bytes.LastIndexByte(text, '\n') + 1
		if lastLine > 0 {
			column = 0
		}
		column += utf8.RuneCount(text[lastLine:])
	}
	parts[0].Separator = d.Separator
	if !d.File.JSON && !eachIsAMap(parts[1:len(parts)-1]) {
		return whole
	}
	return parts
}

// frame reads the text before and after the items. It returns the List without them, or nil if it is no List to split.
func (d *Document) frame(head, tail []byte) *doc.Value {
	text := slices.Concat(head, tail)
	p, err := (&Document{File: d.File, Text: text}).ParseData()
	if err != nil || !isList(p.Value) || p.Value.Get("items").Len() > 0 || p.collect(p.Value, "", nil) != nil {
		return nil
	}
	// A kustomize function answers with the whole of its ResourceList.
	if p.Value.Get("kind").Text() == "ResourceList" {
		return nil
	}
	if d.File.JSON && !ReadsAs(text, p.Value) {
		return nil // see RewriteForStream
	}
	// The line that was taken for the key may be within a quoted string.
	if !d.File.JSON && (p.Value.Get("items") == nil || p.Place("items").Line != countLines(head[:itemsKey.FindIndex(head)[0]])) {
		return nil
	}
	return p.Value
}

var itemsKey = regexp.MustCompile(`(?m)^items:(?: +#.*| *)\r?\n`)

// findYAMLItems returns the items below the key items, and where the last of them ends. It goes by indentation alone.
func findYAMLItems(text []byte) (items []span, end int) {
	if !bytes.HasPrefix(text, []byte("items:")) && !bytes.Contains(text, []byte("\nitems:")) {
		return nil, 0 // quicker than the pattern
	}
	key := itemsKey.FindIndex(text)
	if key == nil {
		return nil, 0
	}
	end = key[1]
	for line := range bytes.Lines(text[end:]) {
		indent, rest := indentOf(line), bytes.TrimSpace(line)
		isDash := bytes.HasPrefix(line[indent:], []byte("- ")) || string(rest) == "-" && line[indent] == '-'
		switch {
		case len(rest) == 0 || rest[0] == '#' || items != nil && indent > items[0].dash:
		case isDash && (items == nil || indent == items[0].dash):
			items = append(items, span{start: end, role: listItem, dash: indent})
		case indent == 0:
			return items, end
		default:
			return nil, 0
		}
		end += len(line)
	}
	return items, end
}

// eachIsAMap parses each item. If a cut fell within quotes or brackets, the item before it does not parse.
func eachIsAMap(items []*Document) bool {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error {
			if len(item.Text) > maxDocumentSize {
				return nil // Parse refuses it
			}
			root, err := parseYAML(item.content())
			if err == nil && (root == nil || root.Kind != yaml.MappingNode) {
				return errors.New("not a map")
			}
			return err
		})
	}
	return group.Wait() == nil
}

// findJSONItems returns the items of a valid JSON object, and where the last of them ends.
func findJSONItems(text []byte) (items []span, end int) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, _ := decoder.ReadToken(); token.Kind() != '{' {
		return nil, 0
	}
	for {
		key, err := decoder.ReadValue()
		if err != nil {
			return nil, 0
		}
		if string(key) == `"items"` {
			break
		}
		_ = decoder.SkipValue() // the next read meets the same error
	}
	if token, _ := decoder.ReadToken(); token.Kind() != '[' {
		return nil, 0
	}
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil || value.Kind() != '{' {
			return nil, 0
		}
		end = int(decoder.InputOffset())
		items = append(items, span{start: end - len(value), role: listItem, size: len(value)})
	}
	return items, end
}
