// Package codebase draws the Python packages of the repair tasks. A Project is
// a template of sound code with its specification, the settings in which its
// copies differ, and a model in Go that gives the right result of any call.
package codebase

import (
	"maps"
	"slices"
	"strings"

	"agentbench/internal/task"
)

// SpecFile is the specification of every Package.
const SpecFile = "README.md"

// Dice returns a random integer from low to high, both included.
type Dice func(low, high int) int

func oneOf[T any](roll Dice, options ...T) T { return options[roll(0, len(options)-1)] }

// A Project is a family of packages that do the same job by different rules.
type Project struct {
	template string
	names    []string
	settings []setting
	model    func(Dice, variant) model
}

// A model knows what one variant must do. Each call draws fresh inputs.
type model interface {
	// bugs lists those that fit the variant's level.
	bugs() []Bug
	// smokeTests pass whichever bugs are planted.
	smokeTests() []Test
	// edgeCases call every specified function directly, so that making up for a
	// bug in its caller does not pass.
	edgeCases() []Case
}

// A Package is one variant of a Project, as yet without a bug.
type Package struct {
	Name string
	// Files are SpecFile and the modules.
	Files task.Files
	// Bugs are those that may be planted.
	Bugs []Bug
	// SmokeTests pass with any of the Bugs. Hidden catches each of them.
	SmokeTests []Test
	Hidden     []Case
}

// A Case is one call and its right result, in values that encode as JSON.
type Case struct {
	// Module is named from within its package.
	Module, Function string
	Args             []any
	Want             any
}

// A Test is a Case that the agent can see.
type Test struct {
	Name string
	Case
}

// A Bug is one wrong piece of text in one module.
type Bug struct {
	Kind, Module string
	right, wrong string
	// Symptom is built to go wrong with the Bug. It calls the package's top
	// module, which is never the one at fault.
	Symptom Case
}

// Draw returns a Package for level 2 or 3.
func (p Project) Draw(roll Dice, level int) Package {
	v := variant{name: oneOf(roll, p.names...), level: level, choices: map[string]choice{}}
	for _, s := range p.settings {
		v.choices[s.name] = s.choose(roll(0, len(s.options)-1))
	}
	m := p.model(roll, v)
	pkg := Package{Name: v.name, Files: v.render(p.template), Bugs: m.bugs(), SmokeTests: m.smokeTests(), Hidden: m.edgeCases()}
	for _, bug := range m.bugs() {
		pkg.Hidden = append(pkg.Hidden, bug.Symptom)
	}
	return pkg
}

// Path returns the file of a module.
func (p Package) Path(module string) string { return p.Name + "/" + module + ".py" }

// Sources lists the Python files, sorted.
func (p Package) Sources() (names []string) {
	for name := range p.Files {
		if name != SpecFile {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// With returns a copy of Files in which the bugs are planted.
func (p Package) With(bugs ...Bug) task.Files {
	files := maps.Clone(p.Files)
	for _, bug := range bugs {
		name := p.Path(bug.Module)
		files[name] = strings.Replace(files[name], bug.right, bug.wrong, 1)
	}
	return files
}
