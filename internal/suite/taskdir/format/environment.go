package format

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agentbench/internal/document"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

const (
	dockerfileName = "Dockerfile"
	composeName    = "docker-compose.yaml"
)

// The values of network_mode.
const (
	public    = "public"
	noNetwork = "no-network"
	allowlist = "allowlist"
)

// environmentTable finds a machine's settings under either of their names.
func environmentTable(parent table) table {
	return parent.table(parent.either("environment", "sandbox"), "docker_image", "image", "build_timeout_sec", "os",
		"cpus", "memory_mb", "storage_mb", "memory", "storage", "gpus", "gpu_types", "tpu", "network_mode", "allowed_hosts",
		"allow_internet", "workdir", "env", "skills_dir", "healthcheck", "setup_commands", "mcp_servers", "bugswarm_image_tag")
}

func (r *reader) agentEnvironment(top table) Environment {
	e := r.environment(environmentTable(top))
	e = r.builtFrom(e, "environment", cmp.Or(e.Recipe.Base, top.label("image")))
	e.Skills = r.subfolder("environment/skills")
	return e
}

// environment reads a machine's settings, but none of its files.
func (r *reader) environment(t table) Environment {
	refuseHardware(t)
	e := Environment{
		Recipe:      sandbox.Recipe{Base: t.label(t.either("docker_image", "image")), Timeout: t.timeout("build_timeout_sec", 600)},
		Limits:      r.limits(t),
		NoNetwork:   r.isOffline(t),
		WorkDir:     t.folder("workdir"),
		Env:         t.variables("env"),
		Healthcheck: healthcheck(t),
		Setup:       setupCommands(t),
		Servers:     servers(t),
		SkillsDir:   t.folder("skills_dir"),
	}
	if r.kind == TaskMD && e.WorkDir == "/" {
		t.refuse("workdir", "the root as the workspace of a task.md", "name a folder such as /app")
	}
	return e
}

// builtFrom returns e with the files of a folder, and with image if that is set.
func (r *reader) builtFrom(e Environment, folder, image string) Environment {
	e.Upload = ""
	e.Recipe = sandbox.Recipe{
		Base:       image,
		Dockerfile: r.readIfPresent(path.Join(folder, dockerfileName)),
		Compose:    r.readIfPresent(path.Join(folder, composeName)),
		Timeout:    e.Recipe.Timeout,
	}
	switch {
	case r.definesImage(folder):
		e.Recipe.Context = r.subfolder(folder)
		if image == "" && strings.TrimSpace(e.Recipe.Dockerfile+e.Recipe.Compose) == "" && len(r.Problems) == 0 {
			r.Fail(r.place(folder), "its %s or %s is empty; start a %[1]s with FROM", dockerfileName, composeName)
		}
	case image == "":
		r.missing(path.Join(folder, dockerfileName), "add it, or name an image in docker_image")
	case len(r.list(folder)) > 0:
		e.Upload = r.subfolder(folder)
	}
	r.tree.contexts[cmp.Or(e.Recipe.Context, e.Upload)] = true
	for _, other := range []string{"docker-compose.yml", "compose.yaml", "compose.yml"} {
		if name := path.Join(folder, other); e.Recipe.Compose == "" && r.exists(name) {
			r.Warn(r.place(name), "no services are started from this file; name it "+composeName+" if they should be")
		}
	}
	return e
}

func (r *reader) definesImage(folder string) bool {
	return r.exists(path.Join(folder, dockerfileName)) || r.exists(path.Join(folder, composeName))
}

func refuseHardware(t table) {
	const remedy = "leave this task out with --exclude"
	if t.choice("os", "linux", "windows") == "windows" {
		t.refuse("os", "a Windows container", remedy)
	}
	// Without a GPU, gpu_types asks for nothing.
	if t.count("gpus", 0) > 0 {
		t.refuse("gpus", "a GPU", remedy)
	}
	t.refuse("tpu", "a TPU", remedy)
}

func (r *reader) limits(t table) sandbox.Limits {
	var defaults sandbox.Limits
	if r.kind == TaskMD {
		defaults = sandbox.Limits{CPUs: 1, MemoryMB: 2048, StorageMB: 10240}
	}
	return sandbox.Limits{
		CPUs:      t.amount("cpus", defaults.CPUs),
		MemoryMB:  r.megabytes(t, "memory", defaults.MemoryMB),
		StorageMB: r.megabytes(t, "storage", defaults.StorageMB),
	}
}

// megabytes reads a size from key_mb, or from the older key, which has a unit.
func (r *reader) megabytes(t table, key string, fallback int64) int64 {
	plain := int64(t.count(key+"_mb", int(fallback)))
	if !t.has(key) {
		return plain
	}
	size, ok := parseSize(t.values[key].Text)
	switch {
	case !ok:
		t.fail(key, `must be a size of at least 1M with its unit, such as "2G" or "512M", but it is %s`, t.values[key].Describe())
	case r.kind == Harbor && t.has(key+"_mb") && size != plain:
		t.fail(key, "is %d MB, but %s_mb is %d; remove one of the two", size, key, plain)
	}
	return size
}

// parseSize counts in powers of 1024 however the unit is spelt, as Docker does.
func parseSize(written string) (megabytes int64, ok bool) {
	written = strings.ToUpper(strings.TrimSpace(written))
	digits := strings.TrimRightFunc(written, unicode.IsLetter)
	unit := strings.TrimSuffix(strings.TrimSuffix(written[len(digits):], "B"), "I")
	power := slices.Index([]string{"K", "M", "G", "T"}, unit)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	size := math.Ldexp(number, 10*(power-1))
	if err != nil || power < 0 || size < 1 || size > maxAmount {
		return 0, false
	}
	return int64(size), true
}

// networkMode returns public, noNetwork or nothing.
func networkMode(t table) string {
	const remedy = `set network_mode to "public" or "no-network", with no allowed_hosts`
	mode := t.choice("network_mode", public, noNetwork, allowlist)
	if mode == allowlist {
		t.refuse("network_mode", "an allowlist", remedy)
		return ""
	}
	t.refuse("allowed_hosts", "an allowlist", remedy)
	return mode
}

func (r *reader) isOffline(t table) bool {
	mode, allowed := networkMode(t), t.flag("allow_internet", true)
	if r.kind == TaskMD && mode == public && !allowed {
		t.fail("allow_internet", "is false, but network_mode is %q; remove one of the two", public)
	}
	return mode == noNetwork || mode == "" && !allowed
}

func healthcheck(parent table) *Healthcheck {
	if !parent.has("healthcheck") {
		return nil
	}
	t := parent.table("healthcheck", "command", "interval_sec", "timeout_sec", "start_period_sec", "start_interval_sec", "retries")
	t.require("command")
	return &Healthcheck{
		Command:       t.text("command"),
		Interval:      t.seconds("interval_sec", 5),
		Timeout:       t.timeout("timeout_sec", 30),
		StartPeriod:   t.seconds("start_period_sec", 0),
		StartInterval: t.seconds("start_interval_sec", 5),
		Retries:       t.count("retries", 3),
	}
}

func setupCommands(parent table) (commands []Command) {
	onHost := []string{"host_lock", "capture_dir", "capture_dir_b64_env", "capture_dir_b64_env_file_var"}
	for _, t := range parent.tables("setup_commands", append([]string{"command", "timeout_sec", "cwd", "env", "user", "service"}, onHost...)...) {
		for _, key := range onHost {
			t.refuse(key, "a change to the host", "remove it")
		}
		commands = append(commands, command(t, 600))
	}
	return commands
}

func command(t table, defaultSeconds float64) Command {
	t.require("command")
	t.refuseOtherService()
	return Command{Line: t.text("command"), Dir: t.folder("cwd"), User: t.label("user"), Env: t.variables("env"), Timeout: t.timeout("timeout_sec", defaultSeconds)}
}

// servers lets a later one replace an earlier one of its name, as Harbor does.
func servers(parent table) (all []task.Server) {
	for _, t := range parent.tables("mcp_servers", "name", "transport", "url", "headers", "command", "args", "env", "cwd", "tools", "include_tags", "exclude_tags") {
		s := server(t)
		all = append(slices.DeleteFunc(all, func(earlier task.Server) bool { return earlier.Name == s.Name }), s)
	}
	return all
}

func server(t table) task.Server {
	t.require("name")
	t.refuse("cwd", "a folder for an MCP server to start in", "let its command change there")
	for _, key := range []string{"tools", "include_tags", "exclude_tags"} {
		t.refuse(key, "a filter on an MCP server's tools", "let the server offer only those")
	}
	transport := cmp.Or(t.choice("transport", "sse", "stdio", "streamable-http", "http"), "sse")
	s := task.Server{Name: t.label("name"), Transport: strings.TrimPrefix(transport, "streamable-")}
	if transport == "stdio" {
		t.require("command")
		t.refuse("headers", "headers for a stdio server", "use env")
		s.Command, s.Args, s.Env = t.text("command"), t.texts("args"), t.variables("env")
		return s
	}
	t.require("url")
	t.refuse("env", "variables for a server that is reached by URL", "use headers")
	s.URL, s.Headers = t.label("url"), t.variables("headers")
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if strings.ContainsAny(s.Headers[name], "\r\n") {
			t.fail("headers", "has a line break in %s; remove it", document.Quote(name))
		}
	}
	return s
}
