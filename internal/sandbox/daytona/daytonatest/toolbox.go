package daytonatest

import (
	"context"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"agentbench/internal/sandbox"
)

type toolboxHandler func(http.ResponseWriter, *http.Request, *machine)

func (s *Server) proxyRoutes() http.Handler {
	const (
		session = "/process/session/{session}"
		command = session + "/command/{command}"
	)
	mux := http.NewServeMux()
	mux.Handle("GET /sandboxes/{id}/build-logs", s.withMachine(s.buildLogs))
	for route, serve := range map[string]toolboxHandler{
		"POST /files/upload-v2":      upload,
		"POST /process/execute":      execute,
		"POST /process/session":      s.createSession,
		"POST " + session + "/exec":  s.startCommand,
		"GET " + command:             s.withCommand(describeCommand),
		"GET " + command + "/logs":   s.withCommand(followLog),
		"POST " + command + "/input": s.withCommand(sendInput),
	} {
		mux.Handle(strings.Replace(route, " ", " /toolbox/{id}", 1), s.withStarted(serve))
	}
	return mux
}

// withStarted serves a running sandbox, which the proxy knows by id alone.
func (s *Server) withStarted(serve toolboxHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		m := s.find(r.PathValue("id"))
		isKnown := m != nil && m.id == r.PathValue("id")
		isStarted := isKnown && m.state == "started"
		s.mu.Unlock()
		switch {
		case !isKnown:
			refuse(w, http.StatusNotFound, "Sandbox not found")
		case !isStarted:
			refuse(w, http.StatusBadRequest, "Is the Sandbox started?")
		default:
			serve(w, r, m)
		}
	})
}

// upload takes a multipart field or a raw body, and carries no mode.
func upload(w http.ResponseWriter, r *http.Request, m *machine) {
	target, body := r.URL.Query().Get("path"), r.Body
	var err error
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		body, _, err = r.FormFile("file")
	}
	if err != nil || !path.IsAbs(target) {
		refuse(w, http.StatusBadRequest, "path and file are required")
		return
	}
	data, err := io.ReadAll(body)
	if err == nil {
		err = m.box.Put(r.Context(), []sandbox.File{{Path: target, Data: data}})
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	answer(w, http.StatusOK, object{"name": path.Base(target), "path": target, "type": "file"})
}

func execute(w http.ResponseWriter, r *http.Request, m *machine) {
	request := struct {
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}{Timeout: 10}
	if !decode(w, r, &request, "command") {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(request.Timeout)*time.Second)
	defer cancel()
	var output journal
	code, err := m.runToEnd(ctx, request.Command, nil, &output, &output)
	if err != nil {
		refuse(w, http.StatusRequestTimeout, err.Error())
		return
	}
	result, _, _ := output.from(0)
	answer(w, http.StatusOK, object{"exitCode": code, "result": string(result)})
}
