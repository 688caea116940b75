package ui

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"sync"
)

// AssetPath is where a site serves [Assets]. No publisher's handle can start with a hyphen.
const AssetPath = "/-/assets/"

// Assets serves the stylesheet, the script and the icon. They hold nothing private.
func Assets() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		data, err := embedded.ReadFile("assets/" + name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.URL.RequestURI() == assetURLs()[name] {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		_, _ = w.Write(data)
	})
}

// assetURLs holds addresses that change with the content, so that browsers can keep it for good.
var assetURLs = sync.OnceValue(func() map[string]string {
	urls := map[string]string{}
	entries, _ := fs.ReadDir(embedded, "assets") // embedded files cannot fail to be read
	for _, e := range entries {
		data, _ := embedded.ReadFile("assets/" + e.Name())
		sum := sha256.Sum256(data)
		urls[e.Name()] = fmt.Sprintf("%s%s?v=%x", AssetPath, e.Name(), sum[:6])
	}
	return urls
})
