package webapp

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"dragnet/docs"
)

// showManual serves a page of the manual as HTML. Its address ends in .md, so the links between the pages hold.
func showManual(c *gin.Context) {
	source, err := docs.Pages.ReadFile(c.Param("file"))
	if err != nil {
		noSuchPath(c)
		return
	}
	page := parser.New(parser.WithAutoHeadingID(), parser.WithExtensions(extension.NewTableParser())).Parse(source)
	unlinkOutsideManual(page, source)
	var body bytes.Buffer
	if err := html.New(html.WithExtensions(extension.NewTableHTMLRenderer())).Render(&body, source, page); err != nil {
		panic(err) // the manual is part of the program
	}
	title, _, _ := strings.Cut(strings.TrimPrefix(string(source), "# "), "\n")
	c.Header("Content-Security-Policy", fmt.Sprintf(policy, rand.Text()))
	c.HTML(http.StatusOK, "manual.html", gin.H{"Title": title, "Body": template.HTML(body.String())})
}

// unlinkOutsideManual keeps only the text of images, and of links to the repository's other files, which are not served.
func unlinkOutsideManual(parent ast.Node, source []byte) {
	for _, n := range slices.Collect(parent.Children()) {
		unlinkOutsideManual(n, source)
		link, isLink := n.(*ast.Link)
		if n.Kind() == ast.KindImage || isLink && strings.HasPrefix(link.Destination.Value(source), "../") {
			for _, text := range slices.Collect(n.Children()) {
				parent.InsertBefore(n, text)
			}
			parent.RemoveChild(n)
		}
	}
}
