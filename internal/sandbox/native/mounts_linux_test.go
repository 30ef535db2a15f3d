package native_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/native"
	"agentbench/internal/sandbox/sandboxtest"
)

// hasOwnMounts is isRerun in namespaces where the test can mount what it likes,
// and the machine sees none of it.
func hasOwnMounts(t *testing.T) bool {
	return isRerun(t, "", &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	})
}

func mount(t *testing.T, source, target, kind string, flags uintptr, options string) string {
	t.Helper()
	must(t, os.MkdirAll(target, 0o755))
	must(t, syscall.Mount(source, target, kind, flags, options))
	t.Cleanup(func() { must(t, syscall.Unmount(target, syscall.MNT_DETACH)) })
	return target
}

func TestFolderWithMountsBelow(t *testing.T) {
	if !hasOwnMounts(t) {
		return
	}
	home := t.TempDir()
	drive := mount(t, "tmpfs", filepath.Join(home, `a b,c:d\é`), "tmpfs", 0, "")
	inDrive := sandboxtest.WriteFile(t, filepath.Join(drive, "file"), "drive\n")
	small := sandboxtest.WriteFile(t, filepath.Join(home, "small"), "small\n")
	sandboxtest.WriteFile(t, filepath.Join(home, "large"), strings.Repeat("x", 2<<20))
	secret := sandboxtest.WriteFile(t, filepath.Join(home, "secret"), "secret")
	must(t, os.Symlink("small", filepath.Join(home, "link")))
	must(t, syscall.Mknod(filepath.Join(home, "socket"), syscall.S_IFSOCK|0o666, 0))

	sb := sandboxtest.Open(t, newBackend(t), sandbox.Spec{Hidden: []string{secret}})
	sandboxtest.Expect(t, sb, "drive\nmore\nsmall\nmore\nreplaced\n2097152\nread-only\n", `
		cd "$1"; echo more >> "$2"; cat "$2"; echo more >> small; cat link
		echo replaced > new; mv new small; cat small secret
		wc -c < large; test -w large || echo read-only; test -e socket && echo socket`, home, inDrive)
	sandboxtest.ExpectFile(t, inDrive, "drive\n")
	sandboxtest.ExpectFile(t, small, "small\n")
}

func TestSecretIsHiddenAtEveryPath(t *testing.T) {
	if !hasOwnMounts(t) {
		return
	}
	project := t.TempDir()
	sandboxtest.WriteFile(t, filepath.Join(project, "runs", "1", "answer"), "secret")
	sandboxtest.WriteFile(t, filepath.Join(project, "readme"), "public")
	whole := mount(t, project, t.TempDir(), "", syscall.MS_BIND, "")
	part := mount(t, filepath.Join(project, "runs", "1"), t.TempDir(), "", syscall.MS_BIND, "")

	sb := sandboxtest.Open(t, newBackend(t), sandbox.Spec{Hidden: []string{filepath.Join(project, "runs")}})
	sandboxtest.Expect(t, sb, "public", `find "$@" -type f -exec cat {} +`, whole, part)
}

func TestRefusedOverlayIsReadOnly(t *testing.T) {
	if !hasOwnMounts(t) {
		return
	}
	// The kernel stacks overlays two deep, and no more.
	top := mount(t, "tmpfs", t.TempDir(), "tmpfs", 0, "")
	sandboxtest.WriteFile(t, filepath.Join(top, "file"), "content\n")
	for range 2 {
		other := mount(t, "tmpfs", t.TempDir(), "tmpfs", 0, "")
		top = mount(t, "overlay", t.TempDir(), "overlay", 0, "lowerdir="+top+":"+other)
	}
	sandboxtest.Expect(t, open(t), "content\nread-only\n", `cat "$1/file"; test -w "$1" || echo read-only`, top)
}

func TestNewFailsWhereProcIsMasked(t *testing.T) {
	if !hasOwnMounts(t) {
		return
	}
	mount(t, "tmpfs", "/proc/tty", "tmpfs", 0, "")
	_, err := native.New(t.Context(), native.Options{})
	if _, ok := errors.AsType[*native.UnavailableError](err); !ok {
		t.Errorf("New = %v, want an UnavailableError", err)
	}
}
