package ruletest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"dragnet/app/manifest"
	"dragnet/core/doc"
)

// update gives tests, by their index, new expectations. The file changes as a whole or not at all.
func (s *suite) update(expectations map[int]*doc.Value) error {
	tests := make([]*doc.Value, len(s.tests))
	for i := range tests {
		tests[i] = s.Value.Get("tests").At(i)
		if expect := expectations[i]; expect.Len() > 0 {
			tests[i] = tests[i].With("expect", expect)
		} else if expect != nil {
			tests[i] = tests[i].Without("expect")
		}
	}
	edited, err := s.Edit(s.Value.With("tests", doc.NewList(tests...)))
	if err == nil {
		var before, after bytes.Buffer
		for _, document := range s.File.Documents {
			text := document.Text
			if document == s.Document {
				text = edited
			}
			before.Write(document.Separator)
			before.Write(document.Text)
			after.Write(document.Separator)
			after.Write(text)
		}
		err = replace(s.File.Name, before.Bytes(), after.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s: not updated: %w", s.File.Name, err)
	}
	return nil
}

// replace keeps a file's encoding, its mode and the links to it. It refuses one that is read-only, or whose text is not before.
func replace(path string, before, after []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	info, statErr := file.Stat()
	data, readErr := io.ReadAll(file)
	if err := errors.Join(statErr, readErr, file.Close()); err != nil {
		return err
	}
	if text, err := manifest.UTF8(data); err != nil || !bytes.Equal(text, before) {
		return errors.New("the file changed while its tests ran")
	}
	after, err = manifest.EncodeLike(data, after)
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, after, info.Mode().Perm())
}
