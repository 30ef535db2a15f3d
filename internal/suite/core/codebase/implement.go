package codebase

import (
	"errors"
	"strings"

	"agentbench/internal/task"
)

// Implement returns the files that a specification calls for. It reads the
// package's name from the title and each setting from the sentence that states
// it, then fills in the Project's template.
func (p Project) Implement(spec string) (task.Files, error) {
	title, _, _ := strings.Cut(spec, "\n")
	v := variant{name: strings.TrimPrefix(title, "# "), choices: map[string]choice{}}
	for _, s := range p.settings {
		v.choices[s.name] = s.statedIn(spec, p.sentenceOn(s))
	}
	for v.level = 2; v.level <= task.MaxLevel; v.level++ {
		if files := v.render(p.template); files[SpecFile] == spec {
			return files, nil
		}
	}
	return nil, errors.New(SpecFile + " is not a specification of this project")
}

// sentenceOn relies on the specification coming first in the template.
func (p Project) sentenceOn(s setting) string {
	for line := range strings.Lines(p.template) {
		if strings.Contains(line, s.placeholder()) {
			sentence, _ := cutLevel(line)
			return sentence
		}
	}
	return ""
}

// statedIn returns the zero choice for a setting that spec's level lacks.
func (s setting) statedIn(spec, sentence string) choice {
	for i, o := range s.options {
		if strings.Contains(spec, strings.ReplaceAll(sentence, s.placeholder(), o.words)) {
			return s.choose(i)
		}
	}
	return choice{}
}

func (s setting) placeholder() string { return "${" + s.name + "}" }
