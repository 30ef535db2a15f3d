package docker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/remote"
)

const (
	// mainService is the Sandbox itself.
	mainService = "main"
	// mainImageName stands for the image of mainService until that is built.
	mainImageName = "agentbench-main"
	// hostLogs stands for the host's folder of logs, which other harnesses mount at /logs.
	hostLogs = "/agentbench-host-logs"
)

// An object is a part of a Compose model: the whole, a service, a volume and so on.
// It stays untyped so that what the harness does not touch reaches Compose as it was.
type object map[string]any

func asObject(value any) object {
	o, _ := value.(map[string]any)
	return o
}

// child returns the object at key, or nil.
func (o object) child(key string) object { return asObject(o[key]) }

// ensure returns the object at key, which it adds if need be.
func (o object) ensure(key string) object {
	if o.child(key) == nil {
		o[key] = map[string]any{}
	}
	return o.child(key)
}

func (o object) text(key string) string {
	s, _ := o[key].(string)
	return s
}

func (o object) list(key string) []any {
	items, _ := o[key].([]any)
	return items
}

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

// texts returns the list of strings at key.
func (o object) texts(key string) []string {
	var texts []string
	for _, item := range o.list(key) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// findCompose returns Compose as a program of its own, which thus needs nothing of the user's to be found.
func (b *Backend) findCompose() (string, error) {
	for _, plugin := range b.daemon.ClientInfo.Plugins {
		if plugin.Name == "compose" {
			return plugin.Path, nil
		}
	}
	path, err := exec.LookPath("docker-compose")
	if err != nil {
		return "", &UnavailableError{"a Compose file needs `docker compose` or `docker-compose`, and neither is there", "install Docker Compose 2 or later"}
	}
	return path, nil
}

// Check refuses a Recipe whose Compose file cannot be used, or asks for more of
// the host than its own folder. It builds and starts nothing. Build and Open check too.
func (b *Backend) Check(ctx context.Context, recipe sandbox.Recipe) error {
	if recipe.Compose == "" {
		return nil
	}
	_, err := b.loadModel(ctx, recipe, sandbox.Limits{})
	return err
}

// loadModel has Compose merge the Recipe's file over the service main and fill
// in its variables, and vets the result.
func (b *Backend) loadModel(ctx context.Context, recipe sandbox.Recipe, limits sandbox.Limits) (object, error) {
	path, err := b.findCompose()
	if err != nil {
		return nil, err
	}
	source, err := parseComposeFile(recipe)
	if err != nil {
		return nil, err
	}
	base, err := b.baseModel(recipe).save()
	if err != nil {
		return nil, err
	}
	defer os.Remove(base)
	compose := command{path: path, env: b.composeVariables(recipe, limits)}
	out, err := compose.filter(ctx, []byte(recipe.Compose),
		"--project-name=agentbench", "--project-directory", recipe.Context, "--env-file", os.DevNull,
		"--file", base, "--file=-", "config", "--format=json")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", composePath(recipe), err)
	}
	var model object
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(out, "$$", "$")))
	decoder.UseNumber()
	if err := decoder.Decode(&model); err != nil {
		return nil, fmt.Errorf("%s: cannot read what Compose made of it (%w); install Docker Compose 2 or later", composePath(recipe), err)
	}
	return model, source.vet(model)
}

// encode returns o as a Compose file in which nothing is a variable.
func (o object) encode() []byte {
	data, _ := json.Marshal(o) // It holds only what JSON can.
	return bytes.ReplaceAll(data, []byte("$"), []byte("$$"))
}

// save writes o, which holds no secret, to a temporary file.
func (o object) save() (path string, err error) {
	file, err := os.CreateTemp("", "agentbench-*.json")
	if err != nil {
		return "", err
	}
	_, err = file.Write(o.encode())
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func (b *Backend) baseModel(recipe sandbox.Recipe) object {
	model := object{}
	main := model.ensure("services").ensure(mainService)
	main["command"] = []string{remote.GuestPath, remote.Idle}
	if recipe.Base == "" && recipe.Dockerfile != "" {
		main.ensure("build")["context"] = recipe.Context
	} else {
		main["image"] = cmp.Or(recipe.Base, b.opts.DefaultImage)
	}
	return model
}

// composeVariables is all that a Compose file can interpolate. It is also the
// environment of a program on the host, so a task may not set what would steer that.
func (b *Backend) composeVariables(recipe sandbox.Recipe, limits sandbox.Limits) []string {
	env := withoutPrefixes(recipe.ComposeEnv, "COMPOSE_", "DOCKER_", "BUILDX_", "OTEL_", "LD_", "DYLD_", "GCONV_", "PATH=", "HOME=")
	env = append(env,
		"CONTEXT_DIR="+recipe.Context,
		"MAIN_IMAGE_NAME="+mainImageName,
		"PREBUILT_IMAGE_NAME="+mainImageName,
		"CPUS="+strconv.FormatFloat(cmp.Or(limits.CPUs, b.Capacity().CPUs), 'f', -1, 64),
		"MEMORY="+mebibytes(cmp.Or(limits.MemoryMB, b.Capacity().MemoryMB)))
	for name, folder := range map[string]string{"VERIFIER_LOGS": "/verifier", "AGENT_LOGS": "/agent", "ARTIFACTS": "/artifacts"} {
		env = append(env, "HOST_"+name+"_PATH="+hostLogs+folder, "ENV_"+name+"_PATH=/logs"+folder)
	}
	return env
}

func withoutPrefixes(env []string, prefixes ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(variable), prefix) })
	})
}
