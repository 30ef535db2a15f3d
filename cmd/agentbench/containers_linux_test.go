package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentbench/internal/record"
	"agentbench/internal/testenv"
)

// A containerRun is a run of one task, whose agent hangs while kept/hang exists.
type containerRun struct {
	t   *testing.T
	dir string
}

const hangingAgent = `sh -c 'test -e $0/hang || exec sh $0/work; trap "" TERM; setsid sleep 600 & touch $0/hanging; sleep 600' `

func newContainerRun(t *testing.T, dockerfile, work string) containerRun {
	r := containerRun{t, t.TempDir()}
	for name, content := range map[string]string{
		"task/task.toml": "", "task/instruction.md": "Make /app/done.", "task/environment/Dockerfile": dockerfile,
		"task/tests/test.sh": "ls /app | grep -c done >/logs/verifier/reward.txt", "kept/work": work,
	} {
		must(t, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
		must(t, os.WriteFile(r.path(name), []byte(content), 0o644))
	}
	return r
}

func (r containerRun) path(name string) string { return filepath.Join(r.dir, name) }

func (r containerRun) start() *harnessProcess {
	return startHarness(r.t, r.dir, "run", "--tasks-dir", "task", "--mount", "kept", "--agent-cli", hangingAgent+r.path("kept"))
}

func (r containerRun) startHanging() *harnessProcess {
	must(r.t, os.WriteFile(r.path("kept/hang"), nil, 0o644))
	h := r.start()
	eventually(r.t, "the agent hangs", func() bool { return os.Remove(r.path("kept/hanging")) == nil })
	must(r.t, os.Remove(r.path("kept/hang")))
	return h
}

func (r containerRun) containers() (ids []string) {
	runs, _ := record.Folders(r.path("runs"))
	store, err := record.Open(runs[0])
	must(r.t, err)
	listing, err := exec.Command("docker", "ps", "--all", "--format", "{{.ID}} {{.Labels}}").Output()
	must(r.t, err)
	for line := range strings.Lines(string(listing)) {
		if strings.Contains(line, store.ID()) {
			ids = append(ids, strings.Fields(line)[0])
		}
	}
	return ids
}

func (r containerRun) mustHave(count int, when string) {
	r.t.Helper()
	if ids := r.containers(); len(ids) != count {
		r.t.Fatalf("%s, the run has containers %v; want %d", when, ids, count)
	}
}

func TestDockerLeavesNoContainer(t *testing.T) {
	testenv.Docker(t)
	const plain = "FROM python:3.12.8-slim-bookworm\nWORKDIR /app\n"
	for name, dockerfile := range map[string]string{"plain": plain, "entrypoint": plain + `ENTRYPOINT ["env"]`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bystander := newContainerRun(t, dockerfile, "")
			hanging := bystander.startHanging()
			for ending, work := range map[string]string{"a pass": "touch done", "a crash": "exit 1"} {
				r := newContainerRun(t, dockerfile, work)
				r.start().mustExit(t, 0)
				r.mustHave(0, "after "+ending)
			}

			killed := newContainerRun(t, dockerfile, "touch done")
			h := killed.startHanging()
			// Frozen, the container cannot notice its harness's death and leave by itself.
			must(t, exec.Command("docker", "pause", killed.containers()[0]).Run())
			must(t, h.Process.Kill())
			_ = h.Wait()
			killed.mustHave(1, "after kill -9")
			startHarness(t, killed.dir, "run", "--resume", "runs/latest", "--min-score", "1").mustExit(t, 0)
			killed.mustHave(0, "after the resume")

			bystander.mustHave(1, "while other runs ended")
			must(t, hanging.Process.Signal(syscall.SIGINT))
			hanging.mustExit(t, 130)
			bystander.mustHave(0, "after Ctrl-C")
		})
	}
}
