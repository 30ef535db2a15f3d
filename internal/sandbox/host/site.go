package host

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/host/helper"
	"agentbench/internal/sandbox/local"
)

// A yard is the temporary folder that holds one Backend's staging folders.
type yard struct {
	root    *os.Root
	janitor *janitor
	sites   int
}

func newYard(tempDir string) (*yard, error) {
	dir, err := os.MkdirTemp(tempDir, "agentbench-")
	if err != nil {
		return nil, err
	}
	root, err := openRealPath(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	j, err := startJanitor(root.Name())
	if err != nil {
		return nil, errors.Join(err, root.Close(), os.Remove(dir))
	}
	return &yard{root: root, janitor: j}, nil
}

// openRealPath names dir as a process working in it would. On macOS, the
// temporary folder is behind a link.
func openRealPath(dir string) (*os.Root, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

func (y *yard) remove() error {
	y.janitor.dismiss()
	return errors.Join(y.root.Close(), helper.RemoveTree(y.root.Name()))
}

// A site is one staging folder in a yard.
type site struct {
	yard   *yard
	name   string
	layout sandbox.Layout
}

func (y *yard) newSite() (*site, error) {
	y.sites++
	name := strconv.Itoa(y.sites)
	if err := y.root.Mkdir(name, 0o755); err != nil {
		return nil, err
	}
	return &site{yard: y, name: name, layout: sandbox.Layout{RunDir: filepath.Join(y.root.Name(), name)}}, nil
}

func (s *site) Layout() sandbox.Layout { return s.layout }

func (s *site) Staging() (*os.Root, string) { return s.yard.root, s.name }

func (*site) Listen(ctx context.Context) (net.Listener, error) { return local.ListenOnHost(ctx) }

func (*site) Machine() local.Machine { return nil }

func (s *site) Remove() error { return helper.RemoveTree(s.layout.RunDir) }
