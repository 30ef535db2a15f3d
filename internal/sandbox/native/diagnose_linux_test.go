package native

import (
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
)

func TestDiagnose(t *testing.T) {
	for _, c := range []struct{ file, content, reason, remedy string }{
		{"proc/sys/kernel/osrelease", "5.10.0-28-amd64\n", "5.10.0-28-amd64 is too old", "5.12"},
		{"proc/sys/user/max_user_namespaces", "0\n", "turned off", "user.max_user_namespaces="},
		{"proc/sys/kernel/unprivileged_userns_clone", "0\n", "root only", "unprivileged_userns_clone=1"},
		{"proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor", "apparmor_restrict_unprivileged_userns=0"},
		{".dockerenv", "", "container", "seccomp=unconfined"},
		{"proc/self/mounts", "tmpfs /proc/acpi tmpfs ro 0 0\n", "masked", "ProtectKernelTunables"},
		{"proc/filesystems", "nodev\ttmpfs\n", "overlayfs", "modprobe overlay"},
		{"proc/self/mounts", "systemd-1 /proc/sys/fs/binfmt_misc autofs rw 0 0\n", "refused", "security policy"},
	} {
		root := fstest.MapFS{
			"proc/self/uid_map":         {},
			"proc/sys/kernel/osrelease": {Data: []byte("6.8.0\n")},
			"proc/filesystems":          {Data: []byte("nodev\toverlay\n")},
		}
		root[c.file] = &fstest.MapFile{Data: []byte(c.content)}
		got := diagnose(root, syscall.EPERM)
		if !strings.Contains(got.Reason, c.reason) || !strings.Contains(got.Reason, "not permitted") || !strings.Contains(got.Remedy, c.remedy) {
			t.Errorf("with %s = %q: %v", c.file, c.content, got)
		}
	}
}
