package ruletest

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    string        `xml:"time,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the report as JUnit XML: a testsuite for each file. A file's error is a
// testcase of its own, so that it shows where tests do.
func (r *Report) WriteJUnit(w io.Writer) error {
	var all junitSuites
	for _, file := range r.Files {
		suite := junitSuite{Name: file.File}
		for _, result := range file.Tests {
			seconds := fmt.Sprintf("%.6f", result.Duration.Seconds())
			c := junitCase{Name: result.Name, Class: file.File, File: file.File, Line: result.Line, Time: seconds}
			if result.Status == Failed {
				var text strings.Builder
				for _, d := range result.Differences {
					text.WriteString(d.Title() + "\n" + d.Diff)
				}
				c.Failure = &junitProblem{result.Differences[0].Title(), text.String()}
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, c)
		}
		if file.Error != nil {
			message, _, _ := strings.Cut(file.Error.Error(), "\n")
			problem := &junitProblem{message, file.Error.Error()}
			suite.Cases = append(suite.Cases, junitCase{Name: "(the file)", Class: file.File, File: file.File, Error: problem})
			suite.Errors++
		}
		suite.Tests = len(suite.Cases)
		all.Suites = append(all.Suites, suite)
		all.Tests, all.Failures, all.Errors = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Errors+suite.Errors
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
