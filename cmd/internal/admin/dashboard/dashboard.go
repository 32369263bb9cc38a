// Package dashboard embeds the operator's pages: plain ES modules that call the
// admin API. They hold no data, so they are served without the token.
package dashboard

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed web
var files embed.FS

// The system's own table can call a script plain text, which a browser then refuses to run.
var contentTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

// Handler serves the pages.
func Handler() http.Handler {
	web, _ := fs.Sub(files, "web") // the name is valid
	server := http.FileServerFS(web)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if contentType, ok := contentTypes[path.Ext(r.URL.Path)]; ok {
			w.Header().Set("Content-Type", contentType)
		} else if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		server.ServeHTTP(w, r)
	})
}
