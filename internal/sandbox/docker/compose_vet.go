package docker

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Lists of what is allowed, so that a key that Compose gains is refused until it has been weighed.
const (
	modelKeys = "name version services networks volumes configs secrets"
	// harmlessServiceKeys need no look at their values.
	harmlessServiceKeys = `attach cap_drop command configs container_name cpu_shares cpus depends_on dns dns_opt
		dns_search domainname entrypoint env_file environment expose extra_hosts group_add healthcheck hostname
		image init label_file labels links logging mac_address mem_limit mem_reservation memswap_limit networks
		pids_limit platform ports profiles pull_policy read_only restart secrets shm_size stdin_open
		stop_grace_period stop_signal sysctls tmpfs tty ulimits user working_dir`
	buildKeys   = "context dockerfile args target"
	networkKeys = "name driver internal attachable enable_ipv4 enable_ipv6 ipam labels"
	volumeKeys  = "name driver labels"
	configKeys  = "name content file"
	// capabilities are Docker's default ones, and those that act only on the container's own namespaces.
	capabilities = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_RAW SETFCAP SETGID
		SETPCAP SETUID SYS_CHROOT IPC_LOCK NET_ADMIN SYS_PTRACE`

	// shortestSecret keeps values such as "1" and "true" from being taken for secrets.
	shortestSecret = 8
)

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func isExtension(key string) bool { return strings.HasPrefix(key, "x-") }

// vet refuses all that model asks of the host beyond the task's own folder.
func (f *composeFile) vet(model object) error {
	f.vetKeys("", model, modelKeys)
	f.vetSection(model, "networks", networkKeys, "bridge")
	f.vetSection(model, "volumes", volumeKeys, "local")
	f.vetSection(model, "configs", configKeys, "")
	f.vetSection(model, "secrets", configKeys, "")
	services := model.child("services")
	if services.child(mainService) == nil {
		f.refuse("services.main", "leaving this service out", "remove its profiles")
	}
	for _, name := range services.keys() {
		for _, key := range services.child(name).keys() {
			f.vetServiceKey(name, services.child(name), key)
		}
	}
	return errors.Join(f.refused...)
}

func (f *composeFile) vetKeys(prefix string, o object, allowed string) {
	for _, key := range o.keys() {
		if !among(allowed, key) && !isExtension(key) && o[key] != false {
			f.refuse(prefix+key, "this key", "remove it")
		}
	}
}

func (f *composeFile) vetSection(model object, section, allowed, usualDriver string) {
	for _, name := range model.child(section).keys() {
		at, item := section+"."+name+".", model.child(section).child(name)
		f.vetKeys(at, item, allowed)
		if driver := item.text("driver"); driver != "" && driver != usualDriver {
			f.refuse(at+"driver", "the driver "+driver, "remove it")
		}
		if file := item.text("file"); file != "" {
			f.vetPath(at+"file", f.recipe.Context, file)
		}
	}
}

func (f *composeFile) vetServiceKey(name string, service object, key string) {
	at := "services." + name + "." + key
	isPrivate := func(mode string) bool {
		return among("none private shareable", mode) || strings.HasPrefix(mode, "service:")
	}
	switch key {
	case "build":
		f.vetBuild(at, service.child(key))
	case "volumes":
		for _, volume := range service.list(key) {
			f.vetVolume(at, name, asObject(volume))
		}
	case "network_mode":
		f.vetValues(at, []string{service.text(key)}, func(mode string) bool { return mode == "none" || strings.HasPrefix(mode, "service:") })
	case "pid", "ipc", "cgroup":
		f.vetValues(at, []string{service.text(key)}, isPrivate)
	case "cap_add":
		f.vetValues(at, service.texts(key), func(c string) bool { return among(capabilities, strings.TrimPrefix(strings.ToUpper(c), "CAP_")) })
	case "security_opt":
		f.vetValues(at, service.texts(key), func(option string) bool { return strings.HasPrefix(option, "no-new-privileges") })
	case "volumes_from":
		f.vetValues(at, service.texts(key), func(from string) bool { return !strings.HasPrefix(from, "container:") })
	case "deploy":
		f.vetKeys(at+".", service.child(key), "resources replicas restart_policy placement")
		f.vetKeys(at+".resources.reservations.", service.child(key).child("resources").child("reservations"), "cpus memory")
	default:
		f.vetKeys("services."+name+".", object{key: service[key]}, harmlessServiceKeys)
	}
}

func (f *composeFile) vetValues(at string, values []string, allowed func(string) bool) {
	for _, value := range values {
		if !allowed(value) {
			f.refuse(at, fmt.Sprintf("the value %q", value), "remove it")
		}
	}
}

func (f *composeFile) vetBuild(at string, build object) {
	f.vetKeys(at+".", build, buildKeys)
	context := build.text("context")
	if !filepath.IsAbs(context) {
		f.refuse(at+".context", "a context that is no local folder", "copy it into the task")
		return
	}
	f.vetPath(at+".context", f.recipe.Context, context)
	if f.owns(context) {
		f.vetPath(at+".dockerfile", context, cmp.Or(build.text("dockerfile"), "Dockerfile"))
	}
	args := build.child("args")
	for _, variable := range f.recipe.ComposeEnv {
		name, value, _ := strings.Cut(variable, "=")
		holdsValue := func(arg string) bool { return strings.Contains(args.text(arg), value) }
		if len(value) >= shortestSecret && slices.ContainsFunc(args.keys(), holdsValue) {
			f.refuse(at+".args", "storing the variable "+name+" in an image", "pass it under environment")
		}
	}
}

func (f *composeFile) vetVolume(at, service string, volume object) {
	switch kind := volume.text("type"); {
	case kind == "volume" || kind == "tmpfs":
	case kind != "bind":
		f.refuse(at, "a mount of type "+kind, "use a volume")
	case !isLogMount(volume):
		f.vetPath(at, f.recipe.Context, volume.text("source"))
	case service != mainService:
		f.refuse(at, "sharing the logs of main with another service", "use a volume")
	}
}

func isLogMount(volume object) bool {
	return volume.text("type") == "bind" && strings.HasPrefix(filepath.ToSlash(volume.text("source")), hostLogs+"/")
}
