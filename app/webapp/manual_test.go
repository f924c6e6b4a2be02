package webapp

import (
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/engine"
	"dragnet/docs"
)

func TestEveryLinkOfTheManualAndTheLessonsLeadsSomewhere(t *testing.T) {
	s := New(logr.Discard(), engine.DefaultSettings("system"))
	names, err := fs.Glob(docs.Pages, "*.md")
	require.NoError(t, err)
	pages := map[string]string{}
	for _, name := range names {
		response := send(s, http.MethodGet, "/docs/"+name, nil)
		require.Equal(t, http.StatusOK, response.Code, name)
		_, pages[name], _ = strings.Cut(response.Body.String(), "<main>")
	}
	assert.Contains(t, pages["http-api.md"], "<table>")
	link := regexp.MustCompile(`(?:href|src)="([^"#:]+)[#"]`)
	for name, page := range pages {
		for _, found := range link.FindAllStringSubmatch(page, -1) {
			assert.Contains(t, names, found[1], name)
		}
	}
	examples, err := s.examples()
	require.NoError(t, err)
	for _, e := range examples {
		if e.Lesson != nil {
			assert.Contains(t, names, e.Lesson.Page, e.Name)
		}
	}
	assert.Contains(t, send(s, http.MethodGet, "/", nil).Body.String(), `href="docs/README.md"`)
	assert.Contains(t, names, "README.md")
	assert.Equal(t, http.StatusNotFound, send(s, http.MethodGet, "/docs/docs.go", nil).Code)
}
