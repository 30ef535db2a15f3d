// Package site is the look that all of agentbench's web pages share: one
// layout, stylesheet and script, and the way that figures are written.
//
// A page is one file that makes no request of its own. Its policy forbids
// style attributes, so whatever has a computed size is drawn in SVG.
package site

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"

	"agentbench/internal/text"
)

var (
	//go:embed layout.html
	layout []byte
	//go:embed style.css
	style []byte
	//go:embed script.js
	script []byte
)

// A Page is what the layout needs to know.
type Page struct {
	Title string
	// Home is where the logo leads, if anywhere.
	Home   string
	Crumbs []Link
	// Live makes the page fetch itself again and again, and swap in the children of <main> that changed.
	Live bool
	// Template names the content of <main>, which is executed with Data.
	Template string
	Data     any
}

// A Link with no Href is plain text.
type Link struct{ Text, Href string }

// A Site renders pages. It is safe for concurrent use.
type Site struct {
	templates             *template.Template
	style, script, policy string
}

// New parses the embedded templates that match pattern. They may use the
// functions in format.go and the parts that layout.html defines.
func New(files fs.FS, pattern string) *Site {
	// Line ends are made LF, as a browser does before it checks a digest.
	s := &Site{style: text.Decode(style), script: text.Decode(script)}
	s.policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'",
		digestSource(s.style), digestSource(s.script))
	s.templates = template.Must(template.New("layout").Funcs(formats()).Parse(string(layout)))
	template.Must(s.templates.ParseFS(files, pattern))
	return s
}

func digestSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Policy is the Content-Security-Policy that every page carries, for a server to send as well.
func (s *Site) Policy() string { return s.policy + "; frame-ancestors 'none'" }

// Render writes the whole page or, if a template fails, nothing. Control
// characters and marks that reorder text are spelt out, wherever they came from.
func (s *Site) Render(w io.Writer, p Page) error {
	var content, page strings.Builder
	if err := s.templates.ExecuteTemplate(&content, p.Template, p.Data); err != nil {
		return err
	}
	err := s.templates.Execute(&page, map[string]any{
		"Page": p, "Policy": s.policy, "Style": template.CSS(s.style), "Script": template.JS(s.script),
		"Content": template.HTML(content.String()),
	})
	if err == nil {
		_, err = io.WriteString(w, text.Inert(strings.ReplaceAll(page.String(), "\r\n", "\n")))
	}
	return err
}
