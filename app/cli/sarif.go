package cli

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"dragnet/core/lint"
)

// The part of SARIF 2.1.0 that code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifRule struct {
		ID                   string    `json:"id"`
		ShortDescription     sarifText `json:"shortDescription"`
		Help                 sarifText `json:"help"`
		DefaultConfiguration struct {
			Level lint.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	// sarifResult is also a notification, with only a level and a message.
	sarifResult struct {
		RuleID    string          `json:"ruleId,omitempty"`
		Level     lint.Severity   `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func sarifOf(report lintReport) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "dragnet"
	describe := func(check lint.Check, level lint.Severity) {
		rule := sarifRule{ID: check.ID, ShortDescription: sarifMessage(check.Summary), Help: sarifMessage(check.Hint)}
		rule.DefaultConfiguration.Level = level
		driver.Rules = append(driver.Rules, rule)
	}
	const hint = "a cluster refuses the rule until this is corrected"
	describe(lint.Check{ID: lint.Invalid, Summary: "The rule does not compile.", Hint: hint}, lint.Error)
	for _, check := range lint.Checks() {
		describe(check, cmp.Or(check.Severity, lint.Warning))
	}

	for _, f := range report.Findings {
		var location sarifLocation
		at := &location.Physical
		at.Artifact.URI, at.Region.Line, at.Region.Column = fileURI(f.File), f.Line, f.Column
		text := strings.TrimSuffix(f.Rule+": "+f.Field+": "+f.Message+"; "+f.Hint, "; ")
		run.Results = append(run.Results, sarifResult{f.Check, f.Severity, sarifMessage(text), []sarifLocation{location}})
	}
	invocation := sarifInvocation{Successful: report.unreadable == nil}
	for _, line := range report.Unreadable {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: lint.Error, Message: sarifMessage(line)})
	}
	run.Invocations = []sarifInvocation{invocation}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

// sarifEscapes keeps text from being read as a link, which SARIF writes as [text](target), or as a placeholder such as {0}.
var sarifEscapes = strings.NewReplacer("](", "] (", "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText { return sarifText{sarifEscapes.Replace(text)} }

// fileURI is relative for a relative path, which code scanning resolves in the repository.
func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
