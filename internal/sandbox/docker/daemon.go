package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"agentbench/internal/text"
)

const greetingTimeout = 20 * time.Second

// An UnavailableError says why Docker cannot be used on this machine.
type UnavailableError struct {
	Reason, Remedy string
}

func (e *UnavailableError) Error() string {
	return "Docker is not available: " + e.Reason + "; " + e.Remedy
}

// A daemon is what docker info says, under its names.
type daemon struct {
	OSType   string
	NCPU     int
	MemTotal int64

	MemoryLimit, SwapLimit, CPUCfsQuota, PidsLimit bool

	Driver       string
	DriverStatus [][2]string

	ClientInfo struct{ Plugins []struct{ Name, Path string } }
	// Host is what Podman says in place of all the above.
	Host *struct {
		CPUs              int
		MemTotal          int64
		CgroupControllers []string
	}

	// hasBridge is whether a container gets a network without asking for one.
	hasBridge bool
}

func findDocker(env []string) (command, error) {
	path, err := exec.LookPath("docker")
	if err != nil {
		return command{}, &UnavailableError{"there is no docker command on PATH", installRemedy(runtime.GOOS)}
	}
	return command{path: path, env: env}, nil
}

func askDaemon(parent context.Context, docker command) (daemon, error) {
	ctx, cancel := context.WithTimeoutCause(parent, greetingTimeout, fmt.Errorf("no answer within %v", greetingTimeout))
	defer cancel()
	// This comes first because old versions of docker info succeed without a daemon.
	networks, err := docker.output(ctx, "network", "ls", "--format", "{{.Name}}")
	var info string
	if err == nil {
		info, err = docker.output(ctx, "info", "--format", "{{json .}}")
	}
	if err != nil {
		return daemon{}, cmp.Or(parent.Err(), error(diagnose(err.Error(), runtime.GOOS)))
	}
	return parseDaemon(info, strings.Fields(networks))
}

func parseDaemon(info string, networks []string) (daemon, error) {
	var d daemon
	if err := json.Unmarshal([]byte(info), &d); err != nil {
		return d, &UnavailableError{"docker info gave an answer that cannot be read: " + err.Error(), "use Docker 20.10 or later"}
	}
	if d.OSType == "windows" {
		return d, &UnavailableError{"the daemon runs Windows containers", "switch Docker Desktop to Linux containers"}
	}
	if host := d.Host; host != nil {
		controls := func(name string) bool { return slices.Contains(host.CgroupControllers, name) }
		d.NCPU, d.MemTotal = host.CPUs, host.MemTotal
		d.MemoryLimit, d.SwapLimit = controls("memory"), controls("memory")
		d.CPUCfsQuota, d.PidsLimit = controls("cpu"), controls("pids")
	}
	d.hasBridge = slices.Contains(networks, "bridge") || slices.Contains(networks, "podman")
	return d, nil
}

// diagnose goes by the command's words, since its exit status is the same for every cause.
// They choose only the remedy.
func diagnose(complaint, goos string) *UnavailableError {
	said := " (" + text.Line(strings.TrimPrefix(complaint, "docker: "), 200) + ")"
	lower := strings.ToLower(complaint)
	if strings.Contains(lower, "permission denied") || strings.Contains(lower, "access is denied") {
		return &UnavailableError{"you may not use its daemon" + said, permissionRemedy(goos)}
	}
	return &UnavailableError{"its daemon does not answer" + said, startRemedy(goos) + ", or check DOCKER_HOST and `docker context ls`"}
}

func installRemedy(goos string) string {
	if goos == "linux" {
		return "install Docker Engine, or Podman with its docker command"
	}
	return "install Docker Desktop"
}

func startRemedy(goos string) string {
	switch goos {
	case "linux":
		return "start it with `sudo systemctl start docker`"
	case "darwin":
		return "start Docker Desktop or run `colima start`"
	}
	return "start Docker Desktop"
}

func permissionRemedy(goos string) string {
	switch goos {
	case "linux":
		return "run `sudo usermod -aG docker $USER` and log in again"
	case "windows":
		return "join the group docker-users and sign in again"
	}
	return "restart Docker Desktop as this user"
}

func (b *Backend) daemonAnswers(ctx context.Context) bool {
	_, err := b.docker.output(ctx, "version")
	return err == nil
}
