package daytona

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/dockerfile"
)

// The API tells nothing of an image's settings, so its build writes them here.
const (
	settingsDir = "/.agentbench/image"
	userFile    = settingsDir + "/user"
	workDirFile = settingsDir + "/workdir"
)

// noteSettings runs as the image's user. It leaves out root, and a group that
// the user implies, since naming one would drop the others.
const noteSettings = `set -e; mkdir /tmp/.agentbench; pwd >/tmp/.agentbench/workdir; ` +
	`user=$(id -un 2>/dev/null) || user=$(id -u); ` +
	`[ "$(id -g)" = "$(id -g "$user" 2>/dev/null)" ] || user=$user:$(id -g); ` +
	`[ "$user" != root ] || user=; echo "$user" >/tmp/.agentbench/user`

const keepSettings = "set -e; mkdir -p " + settingsDir + "; cp /tmp/.agentbench/* " + settingsDir + "; rm -r /tmp/.agentbench"

// Daytona merges all archives into one context, so a task's "COPY ." takes the
// files of later Layers too. Their names let sweepLayers find them.
const (
	layerPrefix = ".agentbench-layer-"
	sweepLayers = "find / -xdev -name '" + layerPrefix + "*' -prune -exec rm -rf {} + 2>/dev/null || true"
)

// A step is a part of a Recipe that can fail by itself: the image, or a Layer.
type step struct {
	name         string
	instructions string
	files        dockerfile.Context
	timeout      time.Duration
}

// stepsOf returns steps whose instructions, joined from the first to any other, make a Dockerfile.
func stepsOf(r sandbox.Recipe, defaultImage string) ([]step, error) {
	if r.Compose != "" {
		return nil, unsupported(r.Context+": Compose services", "use --sandbox docker")
	}
	first, err := imageStep(r, defaultImage)
	if err != nil {
		return nil, err
	}
	steps := []step{first}
	for i, layer := range r.Layers {
		next := step{name: layer.Name, timeout: layer.Timeout}
		if next.instructions, next.files, err = dockerfile.Render(layer, fmt.Sprint(layerPrefix, i), "", r.Hidden); err != nil {
			return nil, err
		}
		if i == 0 && len(first.files) > 0 {
			next.instructions = run(sweepLayers) + next.instructions
		}
		steps = append(steps, next)
	}
	for _, s := range steps {
		if i := slices.IndexFunc(s.files, func(e dockerfile.Entry) bool { return e.Mode&fs.ModeSymlink != 0 }); i >= 0 {
			return nil, unsupported(s.files[i].Source+": a link among the files of a build", "replace it by a copy, or use --sandbox docker")
		}
	}
	return steps, nil
}

// imageStep ends as root, since the toolbox runs as the image's user and no call takes another.
func imageStep(r sandbox.Recipe, defaultImage string) (s step, err error) {
	s.timeout = r.Timeout
	if r.Base != "" || r.Dockerfile == "" {
		s.name = cmp.Or(r.Base, defaultImage)
		s.instructions, err = "FROM "+s.name, dockerfile.CheckImageName(s.name)
	} else {
		s.name, s.instructions = dockerfile.Path(r), r.Dockerfile
		s.files, err = dockerfile.List(r)
	}
	// The one would replace the Dockerfile that is sent, and the other has been applied.
	s.files = slices.DeleteFunc(s.files, func(e dockerfile.Entry) bool { return e.Name == "Dockerfile" || e.Name == ".dockerignore" })
	s.instructions += "\n" + run(noteSettings) + "USER 0:0\n" + run(keepSettings)
	return s, err
}

// run uses the form that no SHELL instruction affects.
func run(script string) string {
	words, _ := json.Marshal([]string{"/bin/sh", "-c", script}) // Strings always encode.
	return "RUN " + string(words) + "\n"
}

// after returns the build of s on top of earlier steps, and the hash of its files if it has any.
func (s step) after(earlier buildInfo) (info buildInfo, hash string, err error) {
	info = buildInfo{Dockerfile: earlier.Dockerfile + s.instructions, ContextHashes: earlier.ContextHashes}
	if len(s.files) == 0 {
		return info, "", nil
	}
	digest, err := s.files.Digest()
	if err != nil {
		return info, "", err
	}
	// The hash only names the archive. Daytona's own clients use an MD5, so it is cut to that length.
	hash = digest[:32]
	info.ContextHashes = append(slices.Clone(earlier.ContextHashes), hash)
	return info, hash, nil
}

// emptyFolders lists those that Daytona's builder drops.
func (s step) emptyFolders() (folders []string) {
	for i, e := range s.files {
		if e.Mode.IsDir() && (i+1 == len(s.files) || path.Dir(s.files[i+1].Name) != e.Name) {
			folders = append(folders, e.Source)
		}
	}
	return folders
}
