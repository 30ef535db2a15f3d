package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestTheServersProcessesEndWithTheProxy(t *testing.T) {
	for name, signal := range map[string]os.Signal{"end of input": nil, "terminated": syscall.SIGTERM, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGatedProject(t)
			// A child in a session of its own holds the FIFO open for as long as it lives.
			fifo := filepath.Join(g.project, "alive")
			mustSucceed(t, syscall.Mkfifo(fifo, 0o600))
			cmd := exec.CommandContext(t.Context(), "agentbench", slices.Concat([]string{"boundary", "proxy", "--signing-key", g.gateKey}, g.flags,
				[]string{"--", "sh", "-c", `setsid sleep 3600 > "$0" & echo ready; cat`, fifo})...)
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			stdin, err := cmd.StdinPipe()
			mustSucceed(t, err)
			stdout, err := cmd.StdoutPipe()
			mustSucceed(t, err)
			mustSucceed(t, cmd.Start())
			_, err = bufio.NewReader(stdout).ReadString('\n')
			mustSucceed(t, err)
			alive, err := os.Open(fifo)
			mustSucceed(t, err)
			defer alive.Close()

			if signal == nil {
				stdin.Close()
			} else {
				mustSucceed(t, cmd.Process.Signal(signal))
			}
			_ = cmd.Wait()
			_, err = io.ReadAll(alive)
			mustSucceed(t, err)
			if signal != syscall.SIGKILL {
				findIn(t, "gate: head n/a", stderr.String())
			}
		})
	}
}
