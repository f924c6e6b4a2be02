// Package core is the engine. It has no cluster, HTTP, files or clock.
//
// There are two ways in: rule.Compile turns a ModRule into an immutable rule with its Scope and Facts, and
// engine.Evaluate judges a request by the rules of a store.Snapshot.
//
//   - doc holds objects as immutable trees, and yamldoc converts them from and to YAML.
//   - lang is the language of rules: selector, celexpr, render for templates, and patch. eval is what those see,
//     budget what they may spend, and funcs and pattern what they share. stable keeps a generated random value.
//   - kube is what Kubernetes knows: kinds, schemas, frozen fields and field sets; and the marks of Generate rules.
//   - image is the names of container images, and the answers that Verify rules get about them.
//   - redact withholds the values of Secrets, and shortens text.
//   - simulate is the one pipeline without a cluster.
//   - lint finds likely mistakes in compiled rules.
package core
