package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
	"agentbench/internal/text"
)

const (
	scriptName = "install_cmd"
	// An error quotes this much of the end of the log.
	tailBytes = 2000
	tailLines = 12
)

// install runs install_cmd in a sandbox of its own, to fill dir.
func (c *cache) install(ctx context.Context, backend sandbox.Backend, dir string, log io.Writer) (err error) {
	sb, err := backend.Open(ctx, sandbox.Spec{
		Network: sandbox.HostNetwork,
		Hidden:  c.opts.Hidden,
		Binds:   []sandbox.Bind{{Host: prefixIn(dir), Inside: manifest.Prefix, Writable: true}},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sb.Close(context.WithoutCancel(ctx))) }()

	env := withPrefix(c.opts.Env, c.seenAs(dir))
	if !c.opts.Isolated {
		return c.runScript(ctx, sb, env, log)
	}
	before, err := listPrograms(ctx, sb, c.opts.Env)
	if err != nil {
		return err
	}
	if err := c.runScript(ctx, sb, env, log); err != nil {
		return err
	}
	after, err := listPrograms(ctx, sb, c.opts.Env)
	if err != nil {
		return err
	}
	return noteStrays(dir, added(before, after), log)
}

func (c *cache) runScript(ctx context.Context, sb sandbox.Sandbox, env agent.Environ, log io.Writer) error {
	if err := sb.CopyIn(ctx, []sandbox.File{{Path: scriptName, Data: []byte(c.manifest.InstallCmd)}}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.manifest.InstallTimeout)*time.Second)
	defer cancel()
	var end tail
	output := io.MultiWriter(&end, log)
	code, err := runToEnd(ctx, sb, sandbox.Cmd{Args: []string{"bash", scriptName}, Env: env, Stdout: output, Stderr: output})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("install_cmd was still running after its install_timeout of %d s%s", c.manifest.InstallTimeout, end.quote())
	case err != nil || code == 0:
		return err
	case c.opts.Isolated && end.asksForRoot():
		return fmt.Errorf("install_cmd exited with code %d, and seems to need real root, which the sandbox does not give: "+
			"install the system packages that it wants yourself, or have it write only below %s%s", code, manifest.Prefix, end.quote())
	}
	return fmt.Errorf("install_cmd exited with code %d%s", code, end.quote())
}

// runToEnd returns once nothing that cmd began is left, and its output is written.
func runToEnd(ctx context.Context, sb sandbox.Sandbox, cmd sandbox.Cmd) (int, error) {
	process, err := sb.Start(ctx, cmd)
	if err != nil {
		return 0, err
	}
	code, err := process.Wait(ctx)
	return code, errors.Join(err, sb.Stop(ctx))
}

// A tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-tailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

// quote words the tail as the end of an error.
func (t *tail) quote() string {
	lines := strings.FieldsFunc(string(t.kept), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return "; it printed nothing"
	}
	quoted := "; its log ends:"
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		quoted += "\n  " + text.Inert(line)
	}
	return quoted
}

// asksForRoot is a guess, and so only ever chooses the advice.
func (t *tail) asksForRoot() bool {
	said := strings.ToLower(string(t.kept))
	signs := []string{"are you root", "as root", "be root", "superuser", "sudo:"}
	if os.Geteuid() != 0 {
		signs = append(signs, "permission denied", "operation not permitted")
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(said, sign) })
}
