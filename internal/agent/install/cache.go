package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
)

const lockPoll = 100 * time.Millisecond

// A cache is one manifest's place in the user's cache. Its folder is filled
// under another name and then renamed, so it is whole if it exists.
type cache struct {
	manifest manifest.Manifest
	opts     Options
	dir      string

	turn    chan struct{} // held while the fields below are used
	settled bool
	failure error
}

func newCache(m manifest.Manifest, opts Options) (*cache, error) {
	if relocatable := opts.Builtin && m.Extras.Relocatable; !opts.Isolated && !relocatable {
		return nil, fmt.Errorf("agent %q has an install_cmd, which under the host sandbox would change this machine: "+
			"use --sandbox native, on Linux, or install the agent yourself and start it with --agent-acp", m.Name)
	}
	if !filepath.IsAbs(opts.CacheDir) {
		return nil, fmt.Errorf("there is no cache folder to install agent %q in: set HOME to an absolute path", m.Name)
	}
	dir := filepath.Join(opts.CacheDir, "installs", folderName(m))
	return &cache{manifest: m, opts: opts, dir: dir, turn: make(chan struct{}, 1)}, nil
}

// folderName starts with the agent's name only for people: the digest tells manifests apart.
func folderName(m manifest.Manifest) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(m.Name))
	return fmt.Sprintf("%.40s-%s-%s-%.24s", name, runtime.GOOS, runtime.GOARCH, m.Digest())
}

// prefixIn returns the part of an install's folder that the script fills.
func prefixIn(dir string) string { return filepath.Join(dir, "prefix") }

// seenAs returns the path at which a sandbox finds prefixIn(dir).
func (c *cache) seenAs(dir string) string {
	if c.opts.Isolated {
		return manifest.Prefix
	}
	return prefixIn(dir)
}

// ensure installs at most once in this process. An attempt that its caller gave
// up on does not count.
func (c *cache) ensure(ctx context.Context, backend sandbox.Backend, working func(), log io.Writer) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !c.settled && !c.isWhole() {
		working()
		if err := c.fill(ctx, backend, log); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			c.failure = fmt.Errorf("cannot install agent %q: %w", c.manifest.Name, err)
		}
	}
	c.settled = true
	return c.failure
}

func (c *cache) isWhole() bool {
	_, err := os.Stat(prefixIn(c.dir))
	return err == nil
}

// fill installs, unless another process does so first.
func (c *cache) fill(ctx context.Context, backend sandbox.Backend, log io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(c.dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(c.dir + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil || c.isWhole() {
		return err
	}

	partial := c.dir + ".partial"
	if err := errors.Join(removeTree(partial), removeTree(c.dir), os.MkdirAll(prefixIn(partial), 0o755)); err != nil {
		return err
	}
	if err := c.install(ctx, backend, partial, log); err != nil {
		return errors.Join(err, removeTree(partial))
	}
	return os.Rename(partial, c.dir)
}

// removeTree also removes read-only folders, which some package managers leave.
func removeTree(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what this could not open
		}
		return nil
	})
	return os.RemoveAll(dir)
}
