package codebase

import (
	"os"
	"strconv"
	"strings"

	"agentbench/internal/task"
)

// A setting is a rule on which a Project's packages differ. The specification
// states it on one line, which holds no other setting.
type setting struct {
	name    string
	options []option
}

// An option is one way to settle a setting, as the specification words it, as
// Python has it, and as the model reads it.
type option struct {
	words, code string
	value       int
}

func numberSetting(name string, values ...int) setting {
	s := setting{name: name}
	for _, value := range values {
		s.options = append(s.options, option{strconv.Itoa(value), strconv.Itoa(value), value})
	}
	return s
}

// A choice is the option in force, and another for a bug to follow.
type choice struct {
	option
	rival option
}

func (s setting) choose(i int) choice {
	return choice{s.options[i], s.options[(i+1)%len(s.options)]}
}

// A variant is a Project with everything settled.
type variant struct {
	name    string
	level   int
	choices map[string]choice
}

func (v variant) value(setting string) int { return v.choices[setting].value }

// wrongRule is code that looks sound but follows a rule other than the
// specified one. The setting's code stands in its module right after prefix.
func (v variant) wrongRule(kind, module, prefix, setting string, symptom Case) Bug {
	c := v.choices[setting]
	return Bug{kind, module, prefix + c.code, prefix + c.rival.code, symptom}
}

// render fills in a template, where "-- name --" starts a file, "2|" or "3|" keeps
// a line to that level, and ${name} stands for a setting or the package.
func (v variant) render(template string) task.Files {
	files := task.Files{}
	var name string
	for line := range strings.Lines(template) {
		line, level := cutLevel(line)
		if level != 0 && level != v.level {
			continue
		}
		if header, starts := strings.CutPrefix(line, "-- "); starts {
			name = v.expand(strings.TrimSuffix(header, " --\n"), "")
		} else {
			files[name] += v.expand(line, name)
		}
	}
	return files
}

// cutLevel returns level 0 for a line that every level has.
func cutLevel(line string) (rest string, level int) {
	if len(line) > 1 && line[1] == '|' && (line[0] == '2' || line[0] == '3') {
		return line[2:], int(line[0] - '0')
	}
	return line, 0
}

func (v variant) expand(line, file string) string {
	return os.Expand(line, func(name string) string {
		switch {
		case name == "package":
			return v.name
		case file == SpecFile:
			return v.choices[name].words
		}
		return v.choices[name].code
	})
}
