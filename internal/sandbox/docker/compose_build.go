package docker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/dockerfile"
)

// A project is a Recipe with a Compose file, and the image of each of its services.
type project struct {
	recipe sandbox.Recipe
	images map[string]image
}

// projects holds those that Build has made, by the Image that it gave for each.
type projects struct{ byImage sync.Map }

func (ps *projects) add(p *project) sandbox.Image {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %v", p.recipe.Context, p.recipe.Compose, p.recipe.ComposeEnv, p.images))
	name := sandbox.Image(fmt.Sprintf("%s+compose-%x", p.images[mainService].name, sum[:4]))
	ps.byImage.Store(name, p)
	return name
}

func (ps *projects) get(name sandbox.Image) *project {
	value, _ := ps.byImage.Load(name)
	p, _ := value.(*project)
	return p
}

func (b *Backend) buildProject(ctx context.Context, recipe sandbox.Recipe, log io.Writer) (sandbox.Image, error) {
	model, err := b.loadModel(ctx, recipe, sandbox.Limits{})
	if err != nil {
		return "", err
	}
	images, err := b.buildServices(ctx, recipe, model.child("services"), log)
	if err != nil {
		return "", err
	}
	if images[mainService], err = b.finish(ctx, images[mainService], recipe, log); err != nil {
		return "", err
	}
	return b.projects.add(&project{recipe: recipe, images: images}), nil
}

func (b *Backend) buildServices(ctx context.Context, recipe sandbox.Recipe, services object, log io.Writer) (map[string]image, error) {
	ctx, cancel := within(ctx, recipe.Timeout)
	defer cancel()
	// Another service's context may hold what the Recipe omits, under another name.
	recipe.Hidden = slices.Clone(recipe.Hidden)
	for _, name := range recipe.Omit {
		recipe.Hidden = append(recipe.Hidden, filepath.Join(recipe.Context, name))
	}

	// named holds images by the names that the file gives them.
	named, images := map[string]image{}, map[string]image{}
	for _, name := range buildOrder(services) {
		service := services.child(name)
		img, err := b.serviceImage(ctx, recipe, name, service, named, log)
		if err == nil {
			named[service.text("image")] = img
			if name == mainService {
				named[mainImageName] = img
			}
			images[name], err = b.addLayer(ctx, img, bindLayer(service, recipe), recipe.Hidden, log)
		}
		if err != nil {
			return nil, fmt.Errorf("the service %s: %w", name, err)
		}
	}
	return images, nil
}

// buildOrder puts first the services whose images others may name.
func buildOrder(services object) []string {
	rank := func(name string) int {
		switch {
		case services.child(name).child("build") != nil:
			return 0
		case name == mainService:
			return 1
		}
		return 2
	}
	names := services.keys()
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

func (b *Backend) serviceImage(ctx context.Context, recipe sandbox.Recipe, name string, service object, named map[string]image, log io.Writer) (image, error) {
	build, ready := service.child("build"), service.text("image")
	if name == mainService && recipe.Base != "" && (ready == recipe.Base || ready == mainImageName) {
		return b.find(ctx, recipe.Base, log)
	}
	if build == nil {
		if img, ok := named[ready]; ok {
			return img, nil
		}
		return b.find(ctx, ready, log)
	}
	return b.buildService(ctx, recipe, build, log)
}

func (b *Backend) buildService(ctx context.Context, recipe sandbox.Recipe, build object, log io.Writer) (image, error) {
	folder := build.text("context")
	v := variant{file: absolute(folder, cmp.Or(build.text("dockerfile"), "Dockerfile")), target: build.text("target")}
	for _, arg := range build.child("args").keys() {
		if value := build.child("args")[arg]; value != nil {
			v.args = append(v.args, fmt.Sprint(arg, "=", value))
		}
	}
	own := sandbox.Recipe{Context: folder, Dockerfile: recipe.Dockerfile, Hidden: recipe.Hidden}
	if v.file != dockerfile.Path(recipe) || own.Dockerfile == "" {
		var err error
		if own.Dockerfile, err = dockerfile.ReadText(v.file); err != nil {
			return image{}, err
		}
	}
	return b.buildDockerfile(ctx, own, v, log)
}

// bindLayer copies into a service's image what it would mount from the task's
// folder. So no daemon needs to see that folder, and no Sandbox can change it.
func bindLayer(service object, recipe sandbox.Recipe) sandbox.Layer {
	layer := sandbox.Layer{Name: "its volumes"}
	for _, item := range service.list("volumes") {
		volume := asObject(item)
		source := volume.text("source")
		holdsSource := func(name string) bool {
			_, ok := below(filepath.Join(recipe.Context, name), source)
			return ok
		}
		if volume.text("type") != "bind" || isLogMount(volume) || slices.ContainsFunc(recipe.Omit, holdsSource) {
			continue
		}
		if _, err := os.Stat(source); err == nil {
			layer.Copies = append(layer.Copies, sandbox.Copy{From: source, Inside: volume.text("target")})
		}
	}
	return layer
}
