package daytonatest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// pageSize is small, so that a client must follow the cursor.
const pageSize = 2

// A Creation is the fields of CreateSandbox that the fake honours. It refuses any other.
type Creation struct {
	Name            string            `json:"name"`
	User            string            `json:"user"`
	Target          string            `json:"target"`
	Labels          map[string]string `json:"labels"`
	Env             map[string]string `json:"env"`
	BuildInfo       BuildInfo         `json:"buildInfo"`
	CPU             int64             `json:"cpu"`
	Memory          int64             `json:"memory"`
	Disk            int64             `json:"disk"`
	NetworkBlockAll bool              `json:"networkBlockAll"`
	// These are in minutes. The fake keeps them, but has no clock.
	AutoStopInterval   int `json:"autoStopInterval"`
	AutoDeleteInterval int `json:"autoDeleteInterval"`
	TTLMinutes         int `json:"ttlMinutes"`
}

// BuildInfo is CreateBuildInfo.
type BuildInfo struct {
	DockerfileContent string   `json:"dockerfileContent"`
	ContextHashes     []string `json:"contextHashes"`
}

func (c Creation) check() error {
	switch {
	case c.BuildInfo.DockerfileContent == "":
		return errors.New("buildInfo.dockerfileContent is required")
	case c.CPU < 1 || c.Memory < 1 || c.Disk < 1 || c.AutoStopInterval < 0 || c.TTLMinutes < 0:
		return errors.New("a resource or an interval is out of range")
	case c.CPU > 4 || c.Memory > 8 || c.Disk > 10:
		return errors.New("the request exceeds the maximum allowed per sandbox (4 CPUs, 8GB, 10GB)")
	}
	return nil
}

func (s *Server) apiRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/sandbox", s.create)
	mux.HandleFunc("GET /api/sandbox", s.list)
	mux.HandleFunc("GET /api/object-storage/push-access", s.pushAccess)
	for pattern, serve := range map[string]func(http.ResponseWriter, *http.Request, *machine){
		"GET /api/sandbox/{id}":                s.get,
		"DELETE /api/sandbox/{id}":             s.delete,
		"POST /api/sandbox/{id}/ttl/{minutes}": s.setTTL,
		"GET /api/sandbox/{id}/build-logs":     s.buildLogs,
		"GET /api/sandbox/{id}/build-logs-url": s.buildLogsURL,
	} {
		mux.Handle(pattern, s.withMachine(serve))
	}
	return mux
}

// withMachine finds a sandbox by its id or name, and serves it with the Server locked.
func (s *Server) withMachine(serve func(http.ResponseWriter, *http.Request, *machine)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if m := s.find(r.PathValue("id")); m != nil {
			serve(w, r, m)
		} else {
			refuse(w, http.StatusNotFound, "Sandbox not found")
		}
	})
}

func (s *Server) find(idOrName string) *machine {
	for _, m := range s.machines {
		if (m.id == idOrName || m.Name == idOrName) && m.state != "destroyed" {
			return m
		}
	}
	return nil
}

func (s *Server) describe(m *machine) object {
	return object{
		"id": m.id, "organizationId": Organization, "name": m.Name, "user": m.User, "env": m.Env, "labels": m.Labels,
		"public": false, "networkBlockAll": m.NetworkBlockAll, "kvm": false, "target": cmp.Or(m.Target, "us"),
		"cpu": m.CPU, "gpu": 0, "memory": m.Memory, "disk": m.Disk, "state": m.state, "errorReason": m.reason,
		"toolboxProxyUrl": s.proxy.URL + "/toolbox",
	}
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	c := Creation{User: "daytona", CPU: 1, Memory: 1, Disk: 3, AutoStopInterval: 15, AutoDeleteInterval: -1}
	if !decode(w, r, &c, "buildInfo") {
		return
	}
	if err := c.check(); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.find(c.Name) != nil {
		refuse(w, http.StatusConflict, "Sandbox with name "+c.Name+" already exists")
		return
	}
	m := &machine{Creation: c, id: strings.ToLower(rand.Text()), state: "pending_build", build: s.buildOf(c.BuildInfo), sessions: map[string]*session{}}
	m.Name = cmp.Or(m.Name, m.id)
	m.ctx, m.destroy = context.WithCancel(s.ctx)
	s.machines = append(s.machines, m)
	s.work.Go(func() { s.run(m) })
	answer(w, http.StatusOK, s.describe(m))
}

func (s *Server) get(w http.ResponseWriter, _ *http.Request, m *machine) {
	m.advance()
	answer(w, http.StatusOK, s.describe(m))
}

func (s *Server) delete(w http.ResponseWriter, _ *http.Request, m *machine) {
	if m.state == "creating" || m.deleted {
		refuse(w, http.StatusConflict, "Sandbox state change in progress")
		return
	}
	m.deleted, m.state = true, "destroying"
	m.destroy()
	answer(w, http.StatusOK, s.describe(m))
}

func (s *Server) setTTL(w http.ResponseWriter, r *http.Request, m *machine) {
	minutes, err := strconv.Atoi(r.PathValue("minutes"))
	if err != nil || minutes < 0 {
		refuse(w, http.StatusBadRequest, "ttlMinutes must be a non-negative integer")
		return
	}
	m.TTLMinutes = minutes
	answer(w, http.StatusOK, s.describe(m))
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	var labels map[string]string
	badLabels := json.Unmarshal([]byte(cmp.Or(r.FormValue("labels"), "{}")), &labels)
	s.mu.Lock()
	defer s.mu.Unlock()
	cursor := r.FormValue("cursor")
	after := slices.IndexFunc(s.machines, func(m *machine) bool { return "after/"+m.id == cursor })
	if badLabels != nil || (cursor != "" && after < 0) {
		refuse(w, http.StatusBadRequest, "Invalid labels or cursor")
		return
	}
	items := []object{}
	var next any
	for _, m := range s.machines[after+1:] {
		if m.state == "destroyed" || !m.hasLabels(labels) {
			continue
		}
		if len(items) == pageSize {
			next = "after/" + items[pageSize-1]["id"].(string)
			break
		}
		items = append(items, s.describe(m))
	}
	answer(w, http.StatusOK, object{"items": items, "nextCursor": next})
}

func (s *Server) buildLogsURL(w http.ResponseWriter, _ *http.Request, m *machine) {
	answer(w, http.StatusOK, object{"url": s.logHost + "/sandboxes/" + m.id + "/build-logs"})
}

func (s *Server) buildLogs(w http.ResponseWriter, _ *http.Request, m *machine) {
	printed, _, _ := m.build.log.from(0)
	_, _ = w.Write(printed) // The client may be gone.
}
