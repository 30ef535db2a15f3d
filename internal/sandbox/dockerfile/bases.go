package dockerfile

import (
	"slices"
	"strings"
)

// Bases returns the ready images that the stages of a Dockerfile start from, as
// far as the stage target if that is set. The build's arguments are NAME=value.
// What it cannot work out, a fault included, it leaves to the builder.
func Bases(dockerfile string, args []string, target string) []string {
	p := newParser(dockerfile)
	if p.directives() != nil {
		return nil
	}
	e := &evaluation{escape: p.escape, globals: map[string]string{}}
	known := map[string]bool{"scratch": true}
	var bases []string
	for sawFrom := false; ; {
		in, err := p.instruction()
		switch {
		case err != nil || in.keyword == "":
			return bases
		case in.keyword == "ARG" && !sawFrom:
			if e.arg(in) != nil {
				return nil
			}
			e.override(args)
		case in.keyword == "FROM":
			sawFrom = true
			base, stage := e.baseOf(in)
			if base != "" && !known[strings.ToLower(base)] {
				bases = append(bases, base)
			}
			if stage != "" && strings.EqualFold(stage, target) {
				return bases
			}
			known[strings.ToLower(base)], known[strings.ToLower(stage)] = true, true
		}
	}
}

func (e *evaluation) override(args []string) {
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		e.globals[name] = value
	}
}

// baseOf reads a FROM. The base is empty where it depends on the builder's own choice of platform.
func (e *evaluation) baseOf(in instruction) (base, stage string) {
	words := splitWords(in.args, e.escape)
	if len(words) == 3 {
		stage = words[2]
	}
	if len(words) == 0 || len(in.flags) > 0 {
		return "", stage
	}
	namesPlatform := func(prefix string) bool { return strings.Contains(words[0], "$") && strings.Contains(words[0], prefix) }
	base, err := e.expand(words[0])
	if err != nil || CheckImageName(base) != nil || slices.ContainsFunc([]string{"TARGET", "BUILD"}, namesPlatform) {
		return "", stage
	}
	return base, stage
}
