package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentbench/internal/record"
)

// A harnessProcess is agentbench, started in a folder of the test's.
type harnessProcess struct {
	*exec.Cmd
	output bytes.Buffer
}

func startHarness(t *testing.T, dir string, args ...string) *harnessProcess {
	t.Helper()
	h := &harnessProcess{Cmd: exec.CommandContext(t.Context(), "agentbench", args...)}
	h.Dir, h.Stdout, h.Stderr = dir, &h.output, &h.output
	must(t, h.Start())
	return h
}

func (h *harnessProcess) mustExit(t *testing.T, code int) string {
	t.Helper()
	if _ = h.Wait(); h.ProcessState.ExitCode() != code {
		t.Fatalf("%v, want exit status %d:\n%s", h.ProcessState, code, &h.output)
	}
	return h.output.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw that " + what)
		}
	}
}

// stubbornAgent finishes at once unless kept/hang names its seed. Then it
// ignores SIGTERM, and forks a writer in a new session that holds stdout. Each
// of its processes holds the lock on kept/alive.
const stubbornAgent = `
seed=$(sed -n 's/.*"seed": \([0-9]*\).*/\1/p' "$AGENTBENCH_TASK_FILE")
echo "$seed" >>kept/starts
grep -qx "$seed" kept/hang || exit 0
trap '' TERM INT HUP
exec 9>>kept/alive
flock 9
setsid sh -c 'for i in $(seq 600); do echo still here; sleep 0.1; done' &
sleep 60
`

type stubbornRun struct {
	t   *testing.T
	dir string
}

func newStubbornRun(t *testing.T, hangAt int) stubbornRun {
	r := stubbornRun{t, t.TempDir()}
	must(t, os.Mkdir(filepath.Join(r.dir, "kept"), 0o755))
	r.write("agent.sh", stubbornAgent)
	r.write("kept/alive", "")
	r.write("kept/hang", fmt.Sprintln(hangAt))
	return r
}

func (r stubbornRun) write(name, content string) {
	must(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o644))
}

func (r stubbornRun) start(args ...string) *harnessProcess {
	return startHarness(r.t, r.dir, append([]string{
		"run", "--task", "data.margin_hotspots", "--concurrency", "1", "--mount", "kept", "--agent-command", "sh agent.sh",
	}, args...)...)
}

func (r stubbornRun) agentIsAlive() bool {
	f, err := os.Open(filepath.Join(r.dir, "kept/alive"))
	must(r.t, err)
	defer f.Close()
	return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil
}

func inEachSandbox(t *testing.T, test func(t *testing.T, sandbox string)) {
	t.Parallel()
	for _, sandbox := range []string{"native", "host"} {
		t.Run(sandbox, func(t *testing.T) {
			t.Parallel()
			if sandbox == "native" {
				needs(t, "native")
			}
			test(t, sandbox)
		})
	}
}

func TestKilledRunResumesWithoutRepeatingWork(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandbox string) {
		r := newStubbornRun(t, 3)
		kill := func(h *harnessProcess) {
			eventually(t, "the agent hangs", r.agentIsAlive)
			must(t, h.Process.Kill())
			_ = h.Wait()
			eventually(t, "no agent process survives", func() bool { return !r.agentIsAlive() })
		}
		kill(r.start("--sandbox", sandbox, "--seeds", "1-6"))
		runs, _ := record.Folders(filepath.Join(r.dir, "runs"))

		r.write("kept/hang", "5\n")
		second := startHarness(t, r.dir, "run", "--resume", "runs/latest")
		eventually(t, "the agent hangs", r.agentIsAlive)
		if out := startHarness(t, r.dir, "run", "--resume", runs[0]).mustExit(t, 2); !strings.Contains(out, "another agentbench is working") {
			t.Errorf("a second resume said: %s", out)
		}
		kill(second)

		// A power cut could tear a record, or the evidence under one.
		must(t, os.Truncate(filepath.Join(runs[0], "data_margin_hotspots_seed4_run1", record.RecordFile), 100))
		must(t, os.Truncate(filepath.Join(runs[0], "data_margin_hotspots_seed2_run1/workspace/sales.csv"), 0))
		r.write("kept/hang", "")
		startHarness(t, r.dir, "run", "--resume", runs[0]).mustExit(t, 0)

		starts, _ := os.ReadFile(filepath.Join(r.dir, "kept/starts"))
		if got, want := strings.Join(strings.Fields(string(starts)), " "), "1 2 3 3 4 5 2 4 5 6"; got != want {
			t.Errorf("the agent was started on seeds %s, want %s", got, want)
		}
		summary, _, err := record.ReadSummary(filepath.Join(r.dir, "runs/latest"))
		must(t, err)
		if !summary.Complete || len(summary.Rows) != 6 || summary.EarlierAttempts != 4 {
			t.Errorf("complete: %v, with %d records and %d earlier attempts", summary.Complete, len(summary.Rows), summary.EarlierAttempts)
		}
	})
}

func TestInterruptKeepsFinishedEpisodes(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandbox string) {
		r := newStubbornRun(t, 3)
		h := r.start("--sandbox", sandbox, "--seeds", "1-4")
		eventually(t, "the agent hangs", r.agentIsAlive)
		must(t, h.Process.Signal(os.Interrupt))
		out := h.mustExit(t, 130)
		if !strings.Contains(out, "2 of 4 episodes finished") || !strings.Contains(out, "agentbench run --resume runs/2") {
			t.Errorf("it said: %s", out)
		}
		if r.agentIsAlive() {
			t.Error("an agent process outlived the harness")
		}
		startHarness(t, r.dir, "verify", "runs/latest").mustExit(t, 0)
	})
}

func TestDeadlineEndsEveryProcess(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandbox string) {
		r := newStubbornRun(t, 1)
		out := r.start("--sandbox", sandbox, "--seed", "1", "--timeout-multiplier", "0.01").mustExit(t, 0)
		if !strings.Contains(out, "(timeout)") || r.agentIsAlive() {
			t.Errorf("alive: %v, after: %s", r.agentIsAlive(), out)
		}
	})
}

func TestHugeBinaryOutput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	junk := []byte("<script>\x1b[2J")
	for b := range 256 {
		junk = append(junk, byte(b))
	}
	must(t, os.WriteFile(filepath.Join(dir, "junk"), junk, 0o644))
	h := startHarness(t, dir, "run", "-v", "--task", "data.margin_hotspots", "--seed", "1", "--agent-command",
		"cat junk; head -c 1000000000 /dev/zero; printf END; cat junk >&2; exit 1")
	if out := h.mustExit(t, 0); strings.ContainsAny(out, "\x1b\x00\a\r") {
		t.Errorf("control characters reached the console: %q", out)
	}
	if peak := h.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak > 400<<20 {
		t.Errorf("1 GB of output took %d MiB of memory", peak>>20)
	}

	episode := filepath.Join(dir, "runs/latest/data_margin_hotspots_seed1_run1")
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(episode, name))
		must(t, err)
		return data
	}
	stdout := read(record.StdoutFile)
	if len(stdout) > record.MaxStreamBytes+100 || !bytes.HasPrefix(stdout, junk) || !bytes.HasSuffix(stdout, []byte("END")) {
		t.Errorf("stdout has %d bytes, or lacks its head or tail", len(stdout))
	}
	var rec record.Record
	must(t, json.Unmarshal(read(record.RecordFile), &rec))
	if want := int64(len(junk) + 1e9 + 3 - record.MaxStreamBytes); rec.Cut[record.StdoutFile] != want {
		t.Errorf("recorded a cut of %v, want %d", rec.Cut, want)
	}
	if trajectory := read(record.TrajectoryFile); !json.Valid(trajectory) || len(trajectory) > 1<<16 {
		t.Errorf("the trajectory is invalid or has %d bytes", len(trajectory))
	}
}

func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("every other test already runs as one")
	}
	t.Parallel()
	needs(t, "native")
	const nobody = 65534
	home := t.TempDir()
	must(t, os.Chmod(filepath.Dir(home), 0o755))
	must(t, os.Chown(home, nobody, nobody))
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	// Another test's fork must not inherit the file while it is open for writing.
	syscall.ForkLock.Lock()
	err = os.WriteFile(filepath.Join(home, "agentbench"), self, 0o755)
	syscall.ForkLock.Unlock()
	must(t, err)

	run := func(args ...string) string {
		cmd := exec.Command(filepath.Join(home, "agentbench"), append([]string{"run", "--sandbox", "native", "--seed", "1"}, args...)...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=/usr/local/bin:/usr/bin:/bin"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	if out := run("--agent", "reference"); !strings.Contains(out, "Score: 11/11") {
		t.Error(out)
	}
	out := run("--task", "data.margin_hotspots", "-v", "--agent-command", "touch ~/marker && python -c 'print(6 * 7)'")
	if _, err := os.Stat(filepath.Join(home, "marker")); err == nil || !strings.Contains(out, "│ 42") {
		t.Errorf("the write was kept, or failed: %s", out)
	}
}
