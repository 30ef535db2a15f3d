package leaderboard

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Server serves the last site that was built without error. It answers from
// memory, so no other file of the output folder can be reached through it.
type Server struct {
	// Watch has the files and folders whose change calls for another Build.
	Watch []string
	Build func() (*Site, error)
	// Warn hears once of each failure to build again.
	Warn func(error)

	current atomic.Pointer[Site]

	building sync.Mutex
	built    [sha256.Size]byte
	failure  string
}

// Refresh builds the site if what is watched has changed. It must succeed once before Serve.
func (s *Server) Refresh() error {
	// The stamp comes first, so that a change during the build calls for another.
	now := stamp(s.Watch)
	if now == s.built {
		return nil
	}
	fresh, err := s.Build()
	if err == nil {
		s.current.Store(fresh)
		s.built = now
	}
	return err
}

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", s.serveFile)
	return newLook().Serve(ctx, listener, mux)
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), IndexFile)
	if name == IndexFile || name == JSONFile || name == editionFile || name == StatusFile {
		s.tryRefresh()
	}
	data := s.current.Load().served(name)
	if data == nil {
		http.NotFound(w, r)
		return
	}
	// The system's own table of types is not to be relied on, and a wrong one stops a script.
	types := map[string]string{".html": "text/html", ".js": "text/javascript", ".json": "application/json"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}

// tryRefresh makes nobody wait for a build that another request began.
func (s *Server) tryRefresh() {
	if !s.building.TryLock() {
		return
	}
	defer s.building.Unlock()
	if err := s.Refresh(); err == nil {
		s.failure = ""
	} else if err.Error() != s.failure {
		s.failure = err.Error()
		s.Warn(err)
	}
}

// served returns nil for a file that is not the site's.
func (s *Site) served(name string) []byte {
	switch {
	case name == editionFile:
		return editionScript(s.edition, servedRefresh)
	case name == StatusFile && s.ci != nil:
		data, _ := encode(s.ci) // It was encoded as part of the JSONFile.
		return data
	}
	return s.files[name]
}

// stamp digests the name, size, mode and time of each path and of what it directly holds.
func stamp(paths []string) [sha256.Size]byte {
	sum := sha256.New()
	for _, watched := range paths {
		// Whatever cannot be listed is a file, or is for the build to report.
		files, err := os.ReadDir(watched)
		if err != nil {
			describe(sum, watched)
		}
		for _, file := range files {
			describe(sum, filepath.Join(watched, file.Name()))
		}
	}
	return [sha256.Size]byte(sum.Sum(nil))
}

func describe(w io.Writer, file string) {
	if info, err := os.Stat(file); err != nil {
		fmt.Fprintln(w, err)
	} else {
		fmt.Fprintln(w, file, info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
}
