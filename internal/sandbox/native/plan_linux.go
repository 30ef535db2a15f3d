package native

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/native/spawner"
)

// plan turns spec into real paths, since a mount cannot cover a link.
func (b *backend) plan(spec sandbox.Spec) (plan spawner.Plan, err error) {
	switch spec.Network {
	case "", sandbox.HostNetwork:
	case sandbox.NoNetwork:
		plan.PrivateNetwork = true
	default:
		return plan, fmt.Errorf("network %q is %w", spec.Network, sandbox.ErrUnsupported)
	}
	hidden := slices.Concat(spec.Hidden, containerEngines())
	if spec.Harness {
		plan.Harness = b.executable
	} else {
		hidden = append(hidden, b.executable)
	}
	if plan.Hidden, err = resolveHidden(hidden); err != nil {
		return plan, err
	}
	if plan.Mounts, err = resolveMounts(spec.Mounts, plan.Hidden); err != nil {
		return plan, err
	}
	for _, dir := range b.writable {
		if resolved, err := realPath(dir); err == nil {
			plan.Writable = append(plan.Writable, resolved)
		}
	}
	return plan, nil
}

// containerEngines lists the sockets through which an agent could become root
// on the host, and the stores whose many mounts would be slow to mirror.
func containerEngines() []string {
	session := "/run/user/" + strconv.Itoa(os.Getuid())
	return []string{
		"/run/docker.sock", "/var/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman",
		session + "/docker.sock", session + "/podman",
		"/var/lib/docker", "/var/lib/containerd", "/var/lib/containers",
	}
}

func resolveHidden(paths []string) ([]string, error) {
	var hidden []string
	for _, path := range paths {
		resolved, err := realPath(path)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		case errors.Is(err, fs.ErrPermission) && !ownsBarrier(path):
		case err != nil:
			return nil, fmt.Errorf("cannot hide %s: %w", path, err)
		case resolved == "/":
			return nil, fmt.Errorf("cannot hide %s: it is the whole file system", path)
		default:
			hidden = append(hidden, resolved)
		}
	}
	return hidden, nil
}

// ownsBarrier reports whether the folder that bars the way to path is the
// user's own, in which case the agent could open it with chmod.
func ownsBarrier(path string) bool {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		var stat syscall.Stat_t
		if err := syscall.Stat(dir, &stat); err == nil || dir == filepath.Dir(dir) {
			return int(stat.Uid) == os.Geteuid()
		}
	}
}

func resolveMounts(paths, hidden []string) ([]string, error) {
	var mounts []string
	for _, path := range paths {
		resolved, err := realPath(path)
		if err != nil {
			return nil, fmt.Errorf("cannot mount %s: %w", path, err)
		}
		if resolved == "/" || spawner.Within(resolved, "/proc") {
			return nil, fmt.Errorf("cannot mount %s: it would show the host's processes", path)
		}
		for _, secret := range hidden {
			if spawner.Within(resolved, secret) {
				return nil, fmt.Errorf("cannot mount %s: %s is hidden from the agent", path, secret)
			}
		}
		mounts = append(mounts, resolved)
	}
	return mounts, nil
}

func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", errors.New("the path is not absolute")
	}
	// One call settles the usual case of a path that is not there.
	if err := syscall.Access(path, syscall.F_OK); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
