// Package core is the engine. It knows nothing of clusters, HTTP or files.
//
// There are two ways in: rule.Compile turns a ModRule into an immutable rule, and engine.Evaluate
// judges a request by the rules of a store.Snapshot. Below them:
//
//   - doc holds objects as immutable trees, and yamldoc converts them from and to YAML.
//   - selector runs selects, celexpr runs CEL, render runs templates, and patch applies operations.
//   - scope is what those see, budget what they may spend, and funcs the functions they share.
//   - lint finds likely mistakes in compiled rules.
//   - authored recovers what an object's author wrote.
//   - pattern runs and screens regular expressions, and intern shares what is compiled between rules.
//   - schema knows the types of the built-in kinds, and guard their frozen fields.
package core
