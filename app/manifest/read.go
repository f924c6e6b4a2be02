// Package manifest reads files of Kubernetes objects as kubectl does, and writes changed objects
// back into the text that they came from.
//
// Read cuts files into Documents, which are only text. Document.Parse finds the Objects in one, and
// Parsed.Rewrite returns its text with other objects in their place. A Parsed is many times the
// size of its text, so parse each document when its turn comes, and then let it go. For that reason each item
// of a List is a Document too.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// maxFileSize stops an endless pipe, or a wrong file, before it fills the memory. It leaves room
// for about 80,000 Pods.
const maxFileSize = 256 << 20

// Read reads files, folders and Stdin, in the order given. It returns the files that it could
// read, and an error that joins all that went wrong.
func Read(paths []string, stdin io.Reader) ([]*File, error) {
	return (&reader{stdin: stdin, splitLists: true, wants: isManifest, wanted: ".yaml, .yml or .json file"}).read(paths)
}

// ReadRules is Read, but leaves out the test files and kustomizations in folders, and gives each file once.
func ReadRules(paths []string, stdin io.Reader) ([]*File, error) {
	wants := func(path string) bool {
		return isManifest(path) && !IsTest(path) && !strings.HasPrefix(filepath.Base(path), "kustomization.y")
	}
	return withoutRepeats((&reader{stdin: stdin, splitLists: true, wants: wants, wanted: ".yaml, .yml or .json file of rules"}).read(paths))
}

// ReadTests is Read, but takes only the test files from folders, and gives each file once.
func ReadTests(paths []string) ([]*File, error) {
	return withoutRepeats((&reader{stdin: strings.NewReader(""), wants: IsTest, wanted: "NAME.test.yaml file"}).read(paths))
}

// withoutRepeats drops the repeats of a file that was named itself, and through its folder.
func withoutRepeats(files []*File, err error) ([]*File, error) {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file *File) bool {
		name := filepath.Clean(file.Name)
		again := seen[name]
		seen[name] = true
		return again
	}), err
}

// IsTest reports whether path names the tests of a file of rules, as NAME.test.yaml does.
func IsTest(path string) bool {
	return isManifest(path) && extension(strings.TrimSuffix(path, filepath.Ext(path))) == ".test"
}

func isManifest(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, extension(path))
}

func (r *reader) read(paths []string) ([]*File, error) {
	for _, path := range paths {
		before := len(r.files) + len(r.errs)
		if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
			r.folder(path, []fs.FileInfo{info})
		} else {
			r.add(r.file(path))
		}
		if len(r.files)+len(r.errs) == before {
			r.add(nil, fmt.Errorf("%s: the folder holds no %s", path, r.wanted))
		}
	}
	return r.files, errors.Join(r.errs...)
}

// Documents returns the documents of all files, in order.
func Documents(files []*File) []*Document {
	var documents []*Document
	for _, file := range files {
		documents = append(documents, file.Documents...)
	}
	return documents
}

type reader struct {
	stdin      io.Reader
	splitLists bool
	// wants picks the files of a folder, and wanted describes them.
	wants  func(path string) bool
	wanted string

	files []*File
	errs  []error
}

func (r *reader) add(file *File, err error) {
	var pathErr *fs.PathError
	switch {
	case errors.As(err, &pathErr):
		r.errs = append(r.errs, fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err))
	case err != nil:
		r.errs = append(r.errs, err)
	default:
		r.files = append(r.files, file)
	}
}

// folder reads the manifests below path, by name. It follows links, except those that lead back to
// one of the folders that it is in. It skips hidden names: .git, editors' backups, and the second
// copy of every file that a mounted ConfigMap has in ..data.
func (r *reader) folder(path string, within []fs.FileInfo) {
	entries, err := os.ReadDir(path)
	if err != nil {
		r.add(nil, err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		child := filepath.Join(path, entry.Name())
		if info, err := os.Stat(child); err == nil && info.IsDir() {
			if !slices.ContainsFunc(within, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
				r.folder(child, append(within, info))
			}
		} else if r.wants(child) {
			r.add(r.file(child))
		}
	}
}

func (r *reader) file(path string) (*File, error) {
	name, source := "stdin", r.stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		name, source = path, file
	}
	data, err := readAll(source)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, maxFileSize>>20)
	}
	file, err := Split(name, data)
	if err == nil && r.splitLists {
		file.splitLists()
	}
	return file, err
}

// readAll reads up to one byte past maxFileSize. Where it can learn the size, it allocates only once.
func readAll(source io.Reader) ([]byte, error) {
	limited := io.LimitReader(source, maxFileSize+1)
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			text := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxFileSize)+2*bytes.MinRead))
			_, err := text.ReadFrom(limited)
			return text.Bytes(), err
		}
	}
	return io.ReadAll(limited)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
