// Package samples holds the rules that ship with Dragnet.
package samples

import "embed"

// Library has the folder library, in which each rule NAME.yaml has its tests in NAME.test.yaml.
//
//go:embed library
var Library embed.FS
