package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"

	"agentbench/internal/sandbox"
)

// cacheVersion changes with the meaning of what the cache holds.
const cacheVersion = "native 1"

func (b *backend) Build(ctx context.Context, recipe sandbox.Recipe, log io.Writer) (sandbox.Image, error) {
	key := recipe.Key()
	if name, ok := b.images.Load(key); ok {
		return name.(sandbox.Image), ctx.Err()
	}
	stages, err := stagesOf(recipe, b.env)
	if err != nil {
		return "", err
	}
	name := hostImage
	for _, s := range stages {
		decisive := []string{cacheVersion, string(name), s.text, strconv.Itoa(os.Geteuid()), b.home}
		digest, err := s.context.Digest(append(decisive, b.env...)...)
		if err != nil {
			return "", err
		}
		if !b.cache.has(digest) {
			job := build{backend: b, stage: s, base: name, digest: digest, hidden: recipe.Hidden, log: log}
			if err := b.builds.share(ctx, digest, job.addToCache); err != nil {
				return "", err
			}
		}
		name = sandbox.Image(digest)
	}
	b.images.Store(key, name)
	return name, ctx.Err()
}

// builds are those under way, and those that failed. The zero value is empty.
type builds struct {
	mu       sync.Mutex
	attempts map[string]*attempt
}

type attempt struct {
	done chan struct{} // closed once the rest is set
	err  error
	// abandoned says that its caller gave up, which is no fault of the build.
	abandoned bool
}

// share calls f, unless a call for the same digest is under way or has failed.
func (bs *builds) share(ctx context.Context, digest string, f func(context.Context) error) error {
	for {
		a, isNew := bs.join(digest)
		if isNew {
			a.err = f(ctx)
			a.abandoned = ctx.Err() != nil
			if a.err == nil || a.abandoned {
				bs.forget(digest)
			}
			close(a.done)
			return a.err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-a.done:
			if !a.abandoned {
				return a.err
			}
		}
	}
}

func (bs *builds) join(digest string) (a *attempt, isNew bool) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if a := bs.attempts[digest]; a != nil {
		return a, false
	}
	if bs.attempts == nil {
		bs.attempts = map[string]*attempt{}
	}
	bs.attempts[digest] = &attempt{done: make(chan struct{})}
	return bs.attempts[digest], true
}

func (bs *builds) forget(digest string) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	delete(bs.attempts, digest)
}

// A build makes one stage's layer.
type build struct {
	backend *backend
	stage   stage
	base    sandbox.Image
	digest  string
	hidden  []string
	log     io.Writer
}

func (j build) addToCache(ctx context.Context) error {
	return j.backend.cache.add(ctx, j.digest, func(dir string) (*image, error) { return j.makeLayer(ctx, dir) })
}

func (j build) makeLayer(ctx context.Context, dir string) (_ *image, err error) {
	img, err := j.backend.load(j.base)
	if err != nil {
		return nil, err
	}
	img.allowWrites(j.stage.targets()...)
	s, err := j.backend.openSite(ctx, sandbox.Spec{User: "root", Hidden: j.hidden}, img)
	if err != nil {
		return nil, err
	}
	sb, err := j.backend.sandboxes.Add(ctx, s)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sb.Close(context.WithoutCancel(ctx))) }()

	if err := (workshop{j, s, sb}).apply(ctx); err != nil {
		return nil, err
	}
	removed, err := s.capture(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cache the layer of %s: %w", j.stage.name, err)
	}
	top := layer{Digest: j.digest}
	for _, file := range removed {
		top.Removed = append(top.Removed, []byte(file))
	}
	img.Layers = slices.Insert(img.Layers, 0, top)
	if !j.stage.isLayer {
		img.Settings = j.stage.Settings
	}
	return img, nil
}

// targets lists the paths at which the stage is known to write.
func (s *stage) targets() []string {
	paths := []string{s.dir}
	for _, step := range s.Steps {
		if step.Transfer == nil {
			paths = append(paths, step.Folder)
			continue
		}
		paths = append(paths, step.Transfer.Target)
		sources, _ := s.context.Select(step.Transfer.Sources) // evaluate has seen any error
		for _, source := range sources {
			if !source.Mode.IsDir() {
				continue
			}
			for _, entry := range s.context.Below(source) {
				if entry.Mode.IsDir() {
					paths = append(paths, path.Join(step.Transfer.Target, entry.Name))
				}
			}
		}
	}
	return paths
}
