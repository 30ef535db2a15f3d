package core

import (
	"context"
	"strings"

	"agentbench/internal/suite/core/codebase"
	"agentbench/internal/task"
)

// repairSolver repairs the package if the desk has a specification. Otherwise it
// makes the known replacements in the lone module, each as old text and then new.
func repairSolver(project func() codebase.Project, module string, replacements ...string) func(context.Context, task.Desk) error {
	return func(_ context.Context, desk task.Desk) error {
		if spec, err := readDeskFile(desk, codebase.SpecFile); err == nil {
			return repairPackage(desk, project(), spec)
		}
		source, err := readDeskFile(desk, module)
		if err != nil {
			return err
		}
		return writeDeskFile(desk, module, strings.NewReplacer(replacements...).Replace(source))
	}
}

// repairPackage is the reference solver from level 2 on. It does not debug. It
// knows sound code for the project, fits that to the rules which it reads in the
// specification, and rewrites the modules that differ from the result.
func repairPackage(desk task.Desk, project codebase.Project, spec string) error {
	sound, err := project.Implement(spec)
	if err != nil {
		return err
	}
	for name, want := range sound {
		source, err := readDeskFile(desk, name)
		if err == nil && source != want {
			err = writeDeskFile(desk, name, want)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
