package native

import (
	"fmt"
	"io/fs"
	"strings"
)

// The oldest kernel with mount_setattr, and with overlays in user namespaces.
const oldestMajor, oldestMinor = 5, 12

const containerRemedy = "start the container with --security-opt seccomp=unconfined" +
	" --security-opt apparmor=unconfined --security-opt systempaths=unconfined, or run agentbench outside it"

// diagnose looks in the machine's file system for what made a start fail.
// The kernel answers nearly every cause with the same errno.
func diagnose(root fs.FS, failure error) *UnavailableError {
	m := machine{root}
	reason, remedy := "namespaces were refused", "check the system's security policy (SELinux, AppArmor, seccomp) and its log"
	switch {
	case !m.has("proc/self"):
		reason, remedy = "/proc is not mounted", "run: sudo mount -t proc proc /proc"
	case m.hasOldKernel():
		reason = "Linux " + m.sysctl("kernel/osrelease") + " is too old"
		remedy = fmt.Sprintf("upgrade to Linux %d.%d or later", oldestMajor, oldestMinor)
	case !m.has("proc/self/uid_map"):
		reason, remedy = "this kernel has no user namespaces", "use a kernel built with CONFIG_USER_NS"
	case m.sysctl("user/max_user_namespaces") == "0":
		reason, remedy = "user namespaces are turned off", "run: sudo sysctl -w user.max_user_namespaces=15000"
	case m.has(".dockerenv") || m.has("run/.containerenv") || m.has("run/secrets/kubernetes.io"):
		reason, remedy = "this container does not allow namespaces", containerRemedy
	case m.sysctl("kernel/unprivileged_userns_clone") == "0":
		reason, remedy = "user namespaces are for root only", "run: sudo sysctl -w kernel.unprivileged_userns_clone=1"
	case m.sysctl("kernel/apparmor_restrict_unprivileged_userns") == "1":
		reason, remedy = "AppArmor restricts user namespaces", "run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
	case m.masksProc():
		reason = "parts of /proc are masked"
		remedy = "lift the mask (systemd's ProtectKernelTunables, a container's masked paths), or run agentbench outside it"
	case !strings.Contains(m.text("proc/filesystems"), "overlay"):
		reason, remedy = "overlayfs is not loaded", "run: sudo modprobe overlay"
	}
	return &UnavailableError{Reason: fmt.Sprintf("%s (%v)", reason, failure), Remedy: remedy}
}

type machine struct{ root fs.FS }

func (m machine) has(path string) bool {
	_, err := fs.Stat(m.root, path)
	return err == nil
}

func (m machine) text(path string) string {
	data, _ := fs.ReadFile(m.root, path) // a missing setting matches no cause
	return strings.TrimSpace(string(data))
}

func (m machine) sysctl(name string) string { return m.text("proc/sys/" + name) }

func (m machine) hasOldKernel() bool {
	var major, minor int
	_, err := fmt.Sscanf(m.sysctl("kernel/osrelease"), "%d.%d", &major, &minor)
	return err == nil && (major < oldestMajor || major == oldestMajor && minor < oldestMinor)
}

// masksProc looks for mounts that make the kernel refuse a new /proc.
func (m machine) masksProc() bool {
	for line := range strings.Lines(m.text("proc/self/mounts")) {
		if strings.Contains(line, " /proc/") && !strings.Contains(line, " /proc/sys/fs/binfmt_misc ") &&
			!strings.Contains(line, " /proc/fs/nfsd ") {
			return true
		}
	}
	return false
}
