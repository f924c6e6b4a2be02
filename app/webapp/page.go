package webapp

import (
	"crypto/rand"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"path"

	"github.com/gin-gonic/gin"
)

var (
	//go:embed page/*.js page/*.css page/*.svg page/codemirror/codemirror.min.js page/codemirror/LICENSE
	pageFiles embed.FS
	//go:embed page/*.html
	pageTemplates embed.FS
	//go:embed openapi.yaml
	openAPI []byte
)

// policy keeps the page to this server. With Trusted Types, the browser refuses any string as markup.
// The nonce admits the one style sheet that CodeMirror writes.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// mediaTypes does not depend on the host's table, in which .js may be text/plain.
var mediaTypes = map[string]string{".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", "": "text/plain"}

func (s *Server) routePage() {
	s.router.SetHTMLTemplate(template.Must(template.ParseFS(pageTemplates, "page/*.html")))
	s.router.GET("/docs/:file", showManual)
	s.router.GET("/", func(c *gin.Context) {
		nonce := rand.Text()
		c.Header("Content-Security-Policy", fmt.Sprintf(policy, nonce))
		c.Header("Cache-Control", "no-cache")
		c.HTML(http.StatusOK, "index.html", gin.H{"Nonce": nonce})
	})
	s.router.GET("/page/*file", func(c *gin.Context) {
		name := "page" + c.Param("file")
		content, err := pageFiles.ReadFile(name)
		if err != nil {
			noSuchPath(c)
			return
		}
		c.Data(http.StatusOK, mediaTypes[path.Ext(name)]+"; charset=utf-8", content)
	})
	// As text, a browser shows it instead of saving it.
	s.router.GET("/openapi.yaml", func(c *gin.Context) { c.Data(http.StatusOK, "text/plain; charset=utf-8", openAPI) })
}
