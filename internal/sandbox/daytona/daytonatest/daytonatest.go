// Package daytonatest is a fake of Daytona: its API, toolbox proxy and object
// storage, each on a loopback port. It follows the API's published description
// at version 0.230, and shares no code with package daytona.
//
// Its sandboxes really run commands, in a sandbox.Backend that the test provides.
package daytonatest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	strict "github.com/go-json-experiment/json"

	"agentbench/internal/sandbox"
)

// Organization is the one organization that the fake knows.
const Organization = "7d0c2a52-fake-organization"

// A Server is a running fake.
type Server struct {
	// URL is the API's base. It accepts Key, and JWT with Organization.
	URL, Key, JWT string

	t                   testing.TB
	backend             sandbox.Backend
	ctx                 context.Context // bounds work that outlives a request
	work                sync.WaitGroup
	api, proxy, storage *httptest.Server

	mu       sync.Mutex
	machines []*machine
	builds   map[string]*build
	objects  map[string][]byte
	faults   []*Fault
	calls    []string
	logHost  string
}

// Start serves a fake until the test ends. The caller closes backend after that.
func Start(t testing.TB, backend sandbox.Backend) *Server {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{
		Key: "dtn_" + rand.Text(), JWT: "jwt." + rand.Text(),
		t: t, backend: backend, ctx: ctx, builds: map[string]*build{}, objects: map[string][]byte{},
	}
	s.api = httptest.NewServer(s.withFaults(s.withBearer(s.apiRoutes())))
	s.proxy = httptest.NewServer(s.withFaults(s.withBearer(s.proxyRoutes())))
	s.storage = httptest.NewServer(s.withFaults(http.HandlerFunc(s.serveObject)))
	s.URL, s.logHost = s.api.URL+"/api", s.proxy.URL
	t.Cleanup(func() {
		cancel()
		for _, server := range []*httptest.Server{s.api, s.proxy, s.storage} {
			server.Close()
		}
		s.work.Wait()
	})
	return s
}

// Env returns the variables that point a client at the fake.
func (s *Server) Env() []string {
	return []string{"DAYTONA_API_URL=" + s.URL, "DAYTONA_API_KEY=" + s.Key}
}

// Sandboxes returns the requests that created those that nobody has deleted.
func (s *Server) Sandboxes() []Creation {
	s.mu.Lock()
	defer s.mu.Unlock()
	var live []Creation
	for _, m := range s.machines {
		if !m.deleted {
			live = append(live, m.Creation)
		}
	}
	return live
}

// Calls counts the requests so far with this method whose path ends in suffix.
func (s *Server) Calls(method, suffix string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if strings.HasPrefix(call, method+" ") && strings.HasSuffix(call, suffix) {
			n++
		}
	}
	return n
}

// ServeBuildLogsAt makes the API name another server for build logs.
func (s *Server) ServeBuildLogsAt(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logHost = url
}

// A Fault spoils the next requests with Method whose path ends in Suffix.
type Fault struct {
	Method, Suffix string
	Times          int
	// Status and Header replace the answer.
	Status int
	Header http.Header
	// Late lets the request take effect first.
	Late bool
	// Then, if set, is called before the answer is given.
	Then func()
}

// Inject adds a Fault.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

func (s *Server) faultFor(r *http.Request) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, r.Method+" "+r.URL.Path)
	for _, f := range s.faults {
		if f.Times > 0 && f.Method == r.Method && strings.HasSuffix(r.URL.Path, f.Suffix) {
			f.Times--
			return f
		}
	}
	return nil
}

func (s *Server) withFaults(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f := s.faultFor(r)
		if f == nil {
			next.ServeHTTP(w, r)
			return
		}
		if f.Late {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		if f.Then != nil {
			f.Then()
		}
		for name, values := range f.Header {
			w.Header()[name] = values
		}
		// A careless server's error repeats the request.
		refuse(w, f.Status, "injected fault for "+r.Header.Get("Authorization"))
	})
}

func (s *Server) withBearer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bearer := r.Header.Get("Authorization")
		isMember := bearer == "Bearer "+s.JWT && r.Header.Get("X-Daytona-Organization-ID") == Organization
		if bearer != "Bearer "+s.Key && !isMember {
			refuse(w, http.StatusUnauthorized, "Invalid credentials")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may be gone.
}

type object = map[string]any

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"statusCode": status, "message": message, "error": http.StatusText(status), "timestamp": time.Now()})
}

// decode reads a JSON body that has all of required and no field that into lacks, or else refuses it.
func decode(w http.ResponseWriter, r *http.Request, into any, required ...string) bool {
	err := decodeStrictly(r, into, required)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	}
	return err == nil
}

func decodeStrictly(r *http.Request, into any, required []string) error {
	if kind := r.Header.Get("Content-Type"); kind != "application/json" {
		return fmt.Errorf("the body is %q, not JSON", kind)
	}
	var body json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return err
	}
	if i := slices.IndexFunc(required, func(name string) bool { return fields[name] == nil }); i >= 0 {
		return fmt.Errorf("%s is required", required[i])
	}
	return strict.Unmarshal(body, into, strict.RejectUnknownMembers(true))
}
