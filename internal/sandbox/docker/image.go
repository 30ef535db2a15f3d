package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"time"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/dockerfile"
	"agentbench/internal/sandbox/remote"
)

// readyTimeout bounds the pull and the layers that an Image needs and no Recipe has a limit for.
const readyTimeout = 30 * time.Minute

// An image is what docker image inspect says of name.
type image struct {
	name string

	ID, Architecture string
	Config           struct {
		User        string
		Entrypoint  []string
		Healthcheck struct{ Test []string }
	}
}

func (b *Backend) inspect(ctx context.Context, name string) (image, error) {
	out, err := b.docker.output(ctx, "image", "inspect", "--format", "{{json .}}", name)
	if err != nil {
		return image{}, err
	}
	img := image{name: name}
	if err := json.Unmarshal([]byte(out), &img); err != nil {
		return image{}, fmt.Errorf("docker image inspect %s: %w", name, err)
	}
	return img, nil
}

func (b *Backend) fitsPlatform(img image) bool {
	return b.opts.Platform == "" || img.Architecture == platformArch(b.opts.Platform)
}

// find returns a ready image, which it pulls unless the daemon has it for the right platform.
func (b *Backend) find(ctx context.Context, name string, log io.Writer) (image, error) {
	if err := dockerfile.CheckImageName(name); err != nil {
		return image{}, err
	}
	return b.found.do(ctx, name, func() (image, error) {
		if img, err := b.inspect(ctx, name); err == nil && b.fitsPlatform(img) {
			return img, nil
		}
		if err := b.docker.stream(ctx, nil, log, slices.Concat([]string{"pull"}, b.platformArgs(), []string{name})...); err != nil {
			return image{}, fmt.Errorf("cannot pull the image %s (check its name, its platform and `docker login`): %w", name, err)
		}
		img, err := b.inspect(ctx, name)
		if err != nil || b.fitsPlatform(img) {
			return img, err
		}
		// A daemon that keeps several platforms under one name describes only its own.
		return b.extend(ctx, img, build{}, log)
	})
}

// lookUp returns the image that name stands for, and its Compose project if it has one.
func (b *Backend) lookUp(ctx context.Context, name sandbox.Image) (image, *project, error) {
	if p := b.projects.get(name); p != nil {
		return p.images[mainService], p, nil
	}
	ctx, cancel := within(ctx, readyTimeout)
	defer cancel()
	img, err := b.find(ctx, cmp.Or(string(name), b.opts.DefaultImage), nil)
	return img, nil, err
}

// equip adds the guest to img, and the harness's executable if that is lent.
func (b *Backend) equip(ctx context.Context, img image, harness bool) (image, error) {
	ctx, cancel := within(ctx, readyTimeout)
	defer cancel()
	return b.equipped.do(ctx, fmt.Sprint(img.ID, harness), func() (image, error) {
		programs, err := b.programs(ctx, img.Architecture, harness)
		if err != nil {
			return image{}, fmt.Errorf("the image %s: %w", img.name, err)
		}
		step := build{files: programs}
		for _, program := range programs {
			step.instructions += fmt.Sprintf("COPY %s /%[1]s\n", program.Name)
		}
		return b.extend(ctx, img, step, nil)
	})
}

func (b *Backend) programs(ctx context.Context, arch string, harness bool) (dockerfile.Context, error) {
	if platformArch("linux/"+arch) == "" {
		return nil, fmt.Errorf("the architecture %s is %w; use an image for amd64 or arm64", arch, sandbox.ErrUnsupported)
	}
	guest, err := remote.Program(ctx, arch, b.opts.CacheDir, b.opts.Env)
	if err != nil {
		return nil, err
	}
	programs := dockerfile.Context{dockerfile.File(contextName(remote.GuestPath), 0o755, guest)}
	if !harness {
		return programs, nil
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != arch {
		return nil, fmt.Errorf("an agent that is built into agentbench is %w, since this agentbench is for %s/%s and the image for linux/%s; use another sandbox or another agent",
			sandbox.ErrUnsupported, runtime.GOOS, runtime.GOARCH, arch)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	lent, err := dockerfile.ListCopy(self, contextName(remote.HarnessPath), nil)
	return append(programs, lent...), err
}

func contextName(inside string) string { return path.Clean(inside)[1:] }
