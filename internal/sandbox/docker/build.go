package docker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/dockerfile"
)

// repository holds every image that is built, tagged by digest.
// Its host keeps a missing one from being sought on Docker Hub.
const repository = "localhost/agentbench"

// Build implements sandbox.Backend.
func (b *Backend) Build(ctx context.Context, recipe sandbox.Recipe, log io.Writer) (sandbox.Image, error) {
	return b.recipes.do(ctx, recipe.Key(), func() (sandbox.Image, error) { return b.buildRecipe(ctx, recipe, log) })
}

func (b *Backend) buildRecipe(ctx context.Context, recipe sandbox.Recipe, log io.Writer) (sandbox.Image, error) {
	if recipe.Compose != "" {
		return b.buildProject(ctx, recipe, log)
	}
	baseCtx, cancel := within(ctx, recipe.Timeout)
	defer cancel()
	img, err := b.buildBase(baseCtx, recipe, log)
	if err != nil {
		return "", err
	}
	img, err = b.finish(ctx, img, recipe, log)
	return sandbox.Image(img.name), err
}

func (b *Backend) buildBase(ctx context.Context, recipe sandbox.Recipe, log io.Writer) (image, error) {
	if recipe.Base != "" || recipe.Dockerfile == "" {
		return b.find(ctx, cmp.Or(recipe.Base, b.opts.DefaultImage), log)
	}
	return b.buildDockerfile(ctx, recipe, variant{file: dockerfile.Path(recipe)}, log)
}

// finish puts the Recipe's Layers on img, and readies the result so that the first Open is as quick as the rest.
func (b *Backend) finish(ctx context.Context, img image, recipe sandbox.Recipe, log io.Writer) (image, error) {
	for _, layer := range recipe.Layers {
		var err error
		if img, err = b.addLayer(ctx, img, layer, recipe.Hidden, log); err != nil {
			return image{}, err
		}
	}
	if _, err := b.equip(ctx, img, false); err != nil {
		return image{}, err
	}
	return img, nil
}

// A variant is what a Compose file can say about a build.
type variant struct {
	// file is the Dockerfile's path, and target the stage to stop at.
	file, target string
	// args are NAME=value.
	args []string
}

func (b *Backend) buildDockerfile(ctx context.Context, recipe sandbox.Recipe, v variant, log io.Writer) (image, error) {
	files, err := dockerfile.List(recipe)
	if err != nil {
		return image{}, err
	}
	step := build{instructions: recipe.Dockerfile, file: "Dockerfile"}
	if name, ok := below(recipe.Context, v.file); ok {
		step.file = filepath.ToSlash(name)
	}
	step.files = keepIgnoring(files, step.file)
	for _, arg := range v.args {
		step.options = append(step.options, "--build-arg="+arg)
	}
	if v.target != "" {
		step.options = append(step.options, "--target="+v.target)
	}
	img, err := b.buildFrom(ctx, dockerfile.Bases(recipe.Dockerfile, v.args, v.target), step, log)
	if err != nil {
		return image{}, fmt.Errorf("cannot build %s: %w", v.file, err)
	}
	return img, nil
}

// keepIgnoring has the legacy builder drop a Dockerfile that is sent only to be read.
func keepIgnoring(files dockerfile.Context, file string) dockerfile.Context {
	if slices.ContainsFunc(files, func(e dockerfile.Entry) bool { return e.Name == file }) {
		return files
	}
	return files.With(dockerfile.File(".dockerignore", 0o644, []byte(".dockerignore\n"+file)))
}

func (b *Backend) addLayer(ctx context.Context, img image, layer sandbox.Layer, hidden []string, log io.Writer) (image, error) {
	ctx, cancel := within(ctx, layer.Timeout)
	defer cancel()
	instructions, files, err := dockerfile.Render(layer, "layer", img.Config.User, hidden)
	if err != nil || instructions == "" {
		return img, err
	}
	var sources []string
	for _, c := range layer.Copies {
		if c.FromImage != "" {
			sources = append(sources, c.FromImage)
		}
	}
	step := build{instructions: instructions, files: files}
	if img, err = b.buildFrom(ctx, sources, step.on(img), log); err != nil {
		return image{}, fmt.Errorf("cannot build the layer for %s: %w", layer.Name, err)
	}
	return img, nil
}

// A build is all that decides what one docker build makes.
type build struct {
	instructions string
	// file is the name of the instructions among files; "Dockerfile" if empty.
	file    string
	files   dockerfile.Context
	options []string
	// parents are the ids of the images that it uses.
	parents []string
}

// on makes img the start of step.
func (step build) on(img image) build {
	step.instructions = "FROM " + img.name + "\n" + step.instructions
	step.parents = append(step.parents, img.ID)
	return step
}

func (b *Backend) extend(ctx context.Context, img image, step build, log io.Writer) (image, error) {
	return b.buildFrom(ctx, nil, step.on(img), log)
}

// buildFrom does step, which uses the ready images that are named, unless its result is cached.
func (b *Backend) buildFrom(ctx context.Context, names []string, step build, log io.Writer) (image, error) {
	for _, name := range names {
		parent, err := b.find(ctx, name, log)
		if err != nil {
			return image{}, err
		}
		step.parents = append(step.parents, parent.ID)
	}
	step.file = cmp.Or(step.file, "Dockerfile")
	step.files = step.files.With(dockerfile.File(step.file, 0o644, []byte(step.instructions)))
	step.options = slices.Concat(step.options, b.platformArgs(), []string{"--file=" + step.file})
	digest, err := step.files.Digest(slices.Concat(step.options, step.parents)...)
	if err != nil {
		return image{}, err
	}
	tag := repository + ":" + digest[:32]
	return b.built.do(ctx, tag, func() (image, error) {
		img, err := b.inspect(ctx, tag)
		if err != nil {
			if err := b.runBuilder(ctx, tag, step, log); err != nil {
				return image{}, err
			}
			if img, err = b.inspect(ctx, tag); err != nil {
				return image{}, err
			}
		}
		return b.found.do(ctx, tag, func() (image, error) { return img, nil })
	})
}

func (b *Backend) runBuilder(ctx context.Context, tag string, step build, log io.Writer) error {
	args := append([]string{"build", "--force-rm", "--tag", tag}, step.options...)
	if !b.daemon.hasBridge {
		args = append(args, "--network", "host")
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	archive, w := io.Pipe()
	defer archive.Close()
	go func() {
		defer w.Close()
		if err := step.files.WriteTar(w); err != nil {
			fail(err)
			// An archive that ends between two files passes for a whole one, and half a header does not.
			_, _ = io.WriteString(w, "cut")
		}
	}()
	return b.docker.stream(ctx, archive, log, append(args, "-")...)
}
