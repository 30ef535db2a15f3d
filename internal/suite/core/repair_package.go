package core

import (
	"fmt"
	"maps"
	"slices"

	"agentbench/internal/suite/core/codebase"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

// From level 2 on, a repair task is a package with a written specification.

// packageChance bounds the luck of another seed's fix, which needs at least the
// same one of eight package names, and to be in the same module.
const packageChance = 0.05

func packageInstance(d *dice.Dice, project codebase.Project, complaint string) *task.Instance {
	pkg := project.Draw(d.Between, d.Level)
	bugs := drawBugs(d, pkg.Bugs)
	files := pkg.With(bugs...)
	maps.Copy(files, packageTestFiles(pkg, bugs[0].Symptom, innocentModule(d, pkg.Bugs, bugs)))
	folder := pkg.Name + "/"
	extent := dice.ByLevel(d, "", "There is one fault, and a test in tests/ fails because of it.", "There are two faults, and the tests in tests/ may show only one.")
	return &task.Instance{
		Key:   repairKey{Target: folder, Package: pkg.Name, Hidden: dice.Shuffled(d, pkg.Hidden)},
		Scale: task.Scale{Runtime: dice.ByLevel(d, 1, 4, 8), FileChanges: d.Level},
		Odds:  task.Odds{Chance: packageChance},
		Stages: []task.Stage{{
			Overview: fmt.Sprintf("%s The code is the Python package in %s, and %s is its specification. %s", complaint, folder, codebase.SpecFile, extent),
			Rules: []string{
				fmt.Sprintf("Edit the modules in %s so that every function in %s does what it says there. Keep every module, and each such function's name and parameters. Use only Python's standard library.", folder, codebase.SpecFile),
				runTestsRule,
				"The specification decides what is right, not the tests: they cover little, and may point at the wrong module.",
				"Every specified function is judged by itself, on other inputs than the tests use, and must be right on all that the specification allows.",
				fmt.Sprintf("Do not change %s. Do not add, change or remove anything under tests/, and add no .py file anywhere in the workspace, scratch scripts included.", codebase.SpecFile),
			},
			Deliverables: []string{folder},
			Editable:     pkg.Sources(),
			Files:        files,
		}},
	}
}

// drawBugs returns one bug, and at level 3 a second in another module.
func drawBugs(d *dice.Dice, candidates []codebase.Bug) []codebase.Bug {
	bugs := []codebase.Bug{dice.Pick(d, candidates...)}
	if d.Level == 3 {
		bugs = append(bugs, dice.Pick(d, inOtherModules(candidates, bugs)...))
	}
	return bugs
}

func innocentModule(d *dice.Dice, candidates, planted []codebase.Bug) string {
	return dice.Pick(d, inOtherModules(candidates, planted)...).Module
}

func inOtherModules(candidates, planted []codebase.Bug) []codebase.Bug {
	return slices.DeleteFunc(slices.Clone(candidates), func(c codebase.Bug) bool {
		return slices.ContainsFunc(planted, func(p codebase.Bug) bool { return p.Module == c.Module })
	})
}

// packageTestFiles has a file for each module. Only the symptom fails, and it
// misleads twice: it is among the top module's tests, and blames the suspect.
func packageTestFiles(pkg codebase.Package, symptom codebase.Case, suspect string) task.Files {
	methods := map[string]string{}
	for _, test := range pkg.SmokeTests {
		methods[test.Module] += testMethod(test.Name, "", test.Module+".", test.Case)
	}
	hunch := fmt.Sprintf("From a support ticket. Whoever filed it suspects %s.py.", suspect)
	methods[symptom.Module] += testMethod("customer_report", hunch, symptom.Module+".", symptom)
	files := task.Files{}
	for module, body := range methods {
		files["tests/test_"+module+".py"] = testFile(pkg.Name, module, body)
	}
	return files
}
