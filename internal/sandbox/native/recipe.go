package native

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/dockerfile"
)

const useDocker = "use --sandbox docker"

// Check reports what Build would refuse in recipe before it runs anything. What
// only another back end can do wraps sandbox.ErrUnsupported.
func Check(recipe sandbox.Recipe) error {
	_, err := stagesOf(recipe, nil)
	return err
}

// A stage is the part of a Recipe that makes one layer.
type stage struct {
	dockerfile.Plan
	// name is a Dockerfile's path, or a Layer's name.
	name    string
	isLayer bool
	text    string
	context dockerfile.Context
	// dir is a folder that it writes in, besides those that its Steps name.
	dir     string
	timeout time.Duration
}

// stagesOf works out recipe, for a base image whose environment is env.
func stagesOf(recipe sandbox.Recipe, env []string) ([]stage, error) {
	if recipe.Compose != "" {
		return nil, fmt.Errorf("%s: a Compose file is %w; %s", recipe.Context, sandbox.ErrUnsupported, useDocker)
	}
	var stages []stage
	settings := dockerfile.Settings{Env: env}
	// The host stands for Base, and has none of what the Dockerfile put in that image.
	if recipe.Dockerfile != "" {
		s, err := dockerfileStage(recipe, settings)
		if err != nil {
			return nil, err
		}
		stages, settings = append(stages, s), s.Settings
	}
	for _, layer := range recipe.Layers {
		s, err := layerStage(layer, settings, recipe.Hidden)
		if err != nil {
			return nil, err
		}
		stages = append(stages, s)
	}
	return stages, nil
}

func dockerfileStage(recipe sandbox.Recipe, base dockerfile.Settings) (s stage, err error) {
	s = stage{name: dockerfile.Path(recipe), text: recipe.Dockerfile, timeout: recipe.Timeout}
	if s.context, err = dockerfile.List(recipe); err != nil {
		return s, err
	}
	err = s.evaluate(base)
	return s, err
}

func layerStage(layer sandbox.Layer, base dockerfile.Settings, hidden []string) (s stage, err error) {
	s = stage{name: layer.Name, isLayer: true, dir: layer.Dir, timeout: layer.Timeout}
	for _, c := range layer.Copies {
		if c.FromImage != "" {
			return s, s.blame(0, fmt.Errorf("a copy from the image %q is %w", c.FromImage, sandbox.ErrUnsupported))
		}
	}
	if s.text, s.context, err = dockerfile.Render(layer, "layer", base.User, hidden); err != nil {
		return s, err
	}
	s.text = "FROM host\n" + s.text
	err = s.evaluate(base)
	return s, err
}

func (s *stage) evaluate(base dockerfile.Settings) (err error) {
	s.Plan, err = dockerfile.Evaluate(s.text, base)
	if fault, ok := errors.AsType[*dockerfile.LineError](err); ok {
		return s.blame(fault.Line, fault.Err)
	}
	for _, step := range s.Steps {
		err := CheckUser(step.User)
		if err == nil && step.Transfer != nil {
			_, err = s.context.Select(step.Transfer.Sources)
		}
		if err != nil {
			return s.blame(step.Line, err)
		}
	}
	return err
}

// blame says where in the stage err arose.
func (s *stage) blame(line int, err error) error {
	if errors.Is(err, sandbox.ErrUnsupported) && !strings.Contains(err.Error(), useDocker) {
		err = fmt.Errorf("%w; %s", err, useDocker)
	}
	if s.isLayer {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return fmt.Errorf("%s:%d: %w", s.name, line, err)
}

// isRoot reports whether user, a name or uid with perhaps a group, is plain root.
func isRoot(user string) bool {
	name, group, _ := strings.Cut(user, ":")
	isZero := func(id string) bool { return id == "" || id == "0" || id == "root" }
	return isZero(name) && isZero(group)
}

// CheckUser refuses a second user to an ordinary one, who has only one id inside.
func CheckUser(user string) error {
	if isRoot(user) || os.Geteuid() == 0 {
		return nil
	}
	return fmt.Errorf("the user %q is %w unless agentbench runs as root; %s", user, sandbox.ErrUnsupported, useDocker)
}
