// Package docs holds the manual, which the playground serves.
package docs

import "embed"

// Pages has each page as NAME.md.
//
//go:embed *.md
var Pages embed.FS
