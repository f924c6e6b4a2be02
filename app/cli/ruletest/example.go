package ruletest

import (
	"fmt"
	"slices"

	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// Example is the input of a test.
type Example struct {
	// Object is the manifest; on DELETE, the stored one. Request lacks it.
	Object  *doc.Value
	Request engine.Request
	Objects []*doc.Value
}

// FirstExample returns the first test in a file that runs the rules with their own params.
func FirstExample(file *manifest.File) (Example, error) {
	s, err := readSuite(file)
	if err != nil {
		return Example{}, err
	}
	for _, t := range s.tests {
		if t.params == nil {
			return Example{t.given, t.request, slices.Concat(s.objects, t.objects)}, nil
		}
	}
	return Example{}, fmt.Errorf("%s: every test has params of its own", file.Name)
}
