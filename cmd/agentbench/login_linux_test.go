package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"agentbench/internal/sandbox/sandboxtest"
)

// An issuer takes each refresh token once, and hands out the next.
type issuer struct {
	mu      sync.Mutex
	issued  int
	hanging chan struct{}
}

func (i *issuer) current() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return loginNumber(i.issued)
}

func loginNumber(n int) string { return fmt.Sprintf(`{"refresh_token": "rotating-token-%d"}`, n) }

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/hanging" {
		close(i.hanging)
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if offered, _ := io.ReadAll(r.Body); string(offered) != loginNumber(i.issued) {
		http.Error(w, "invalid_grant", http.StatusUnauthorized)
		return
	}
	i.issued++
	fmt.Fprint(w, loginNumber(i.issued))
}

func TestLoginSurvivesRotation(t *testing.T) {
	needs(t, "native", "python")
	for _, c := range []struct {
		name, ending    string
		args            []string
		rotations, exit int
	}{
		{"rewritten", "rewrite", []string{"--repeat", "3"}, 3, 0},
		{"renamed", "rename", []string{"--repeat", "2"}, 2, 0},
		{"crash", "crash", []string{"--repeat", "2"}, 2, 0},
		{"time-out", "hang", []string{"--agent-idle-timeout", "1"}, 1, 0},
		{"interrupt", "hang", nil, 1, 130},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tokens := &issuer{hanging: make(chan struct{})}
			server := httptest.NewServer(tokens)
			defer server.Close()
			home, runs := t.TempDir(), t.TempDir()
			login := sandboxtest.WriteFile(t, filepath.Join(home, ".subscriber", "auth.json"), tokens.current())

			cmd := exec.CommandContext(t.Context(), "agentbench", append([]string{
				"run", "--agent", "subscriber", "--auth", "login", "--task", "data.margin_hotspots", "--seed", "11",
				"--output-dir", runs, "--retry-attempts", "0", "--agent-env", "ISSUER=" + server.URL, "--agent-env", "ENDING=" + c.ending,
			}, c.args...)...)
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "AGENTBENCH_AGENTS_DIR=testdata/subscriber", "AGENTBENCH_AGENTS_SOURCE=off"}
			var output bytes.Buffer
			cmd.Stdout, cmd.Stderr = &output, &output
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if c.name == "interrupt" {
				go interruptWhen(t, tokens.hanging, cmd.Process)
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != c.exit || tokens.current() != loginNumber(c.rotations) {
				t.Errorf("the run ended with %v, and the issuer at %s:\n%s", err, tokens.current(), &output)
			}
			sandboxtest.ExpectFile(t, login, tokens.current())
			if kept, _ := os.ReadDir(filepath.Dir(login)); len(kept) != 1 {
				t.Errorf("more than the login was kept: %v", kept)
			}
			expectOnlyRedacted(t, runs)
		})
	}
}

func interruptWhen(t *testing.T, ready <-chan struct{}, process *os.Process) {
	select {
	case <-ready:
		_ = process.Signal(os.Interrupt) // the exit code shows whether it came
	case <-t.Context().Done():
	}
}

// expectOnlyRedacted checks that the agent printed its token, and that no file holds it.
func expectOnlyRedacted(t *testing.T, runs string) {
	var stored []byte
	_ = filepath.WalkDir(runs, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		stored = append(stored, content...)
		return err
	})
	if bytes.Contains(stored, []byte("rotating-token")) || !bytes.Contains(stored, []byte("[REDACTED:LOGIN]")) {
		t.Error("the run holds a token, or no trace of one")
	}
}
