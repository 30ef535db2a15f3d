package office

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"agentbench/internal/task"
)

// These limits bound the State, and with it the cost of any one call.
const (
	maxNameBytes = 1 << 10
	maxTextBytes = 16 << 10
	quotaBytes   = 512 << 10
	// writeOverhead is charged for each write, so that tiny ones add up too.
	writeOverhead = 128
	maxListed     = 100
	// maxPatternSize counts the instructions of a compiled regular expression.
	maxPatternSize = 200
)

var errQuota = errors.New("the storage quota is used up, so nothing more can be changed")

// An object is a tool's result.
type object = map[string]any

// A param is a task.Param with the limits on its text.
type param struct {
	task.Param
	maxBytes   int
	mayBeBlank bool
}

// short is a name or title: brief, and never blank.
func short(name, description string) param {
	return param{Param: task.Param{Name: name, Type: task.String, Description: description}, maxBytes: maxNameBytes}
}

// long is free text, which may be empty.
func long(name, description string) param {
	p := short(name, description).orBlank()
	p.maxBytes = maxTextBytes
	return p
}

func integer(name, description string) param {
	return param{Param: task.Param{Name: name, Type: task.Integer, Description: description}}
}

func number(name, description string) param {
	return param{Param: task.Param{Name: name, Type: task.Number, Description: description}}
}

func (p param) orBlank() param {
	p.mayBeBlank = true
	return p
}

func (p param) optional() param {
	p.Optional = true
	return p.orBlank()
}

func (p param) check(args task.Args) error {
	switch value := args.String(p.Name); {
	case p.Type != task.String:
		return nil
	case len(value) > p.maxBytes:
		return fmt.Errorf("%s is %d bytes long; the limit is %d", p.Name, len(value), p.maxBytes)
	case !p.mayBeBlank && strings.TrimSpace(value) == "":
		return fmt.Errorf("%s must not be blank", p.Name)
	}
	return nil
}

// reader makes a tool that adds nothing to the State.
func reader(name, description string, run func(*State, task.Args) (any, error), params ...param) task.Tool {
	tool := task.Tool{Name: name, Description: description}
	for _, p := range params {
		tool.Params = append(tool.Params, p.Param)
	}
	tool.Run = func(state any, args task.Args) (any, error) {
		for _, p := range params {
			if err := p.check(args); err != nil {
				return nil, err
			}
		}
		return run(state.(*State), args)
	}
	return tool
}

// writer makes a tool whose arguments may be stored, and so count against the quota.
func writer(name, description string, run func(*State, task.Args) (any, error), params ...param) task.Tool {
	return reader(name, description, func(s *State, args task.Args) (any, error) {
		if s.Stored >= quotaBytes {
			return nil, errQuota
		}
		result, err := run(s, args)
		if err != nil {
			s.Refused++
			return nil, err
		}
		s.Stored += writeOverhead
		for _, p := range params {
			s.Stored += len(args.String(p.Name))
		}
		return result, nil
	}, params...)
}

// utility makes a tool that has no use for the State.
func utility(name, description string, run func(task.Args) (any, error), params ...param) task.Tool {
	return reader(name, description, func(_ *State, args task.Args) (any, error) { return run(args) }, params...)
}

// listing is a result with the first maxListed items under key, and their total.
func listing[T any](key string, items []T) object {
	return object{key: append([]T{}, items[:min(len(items), maxListed)]...), "total": len(items)}
}

// compilePattern refuses expressions such as .{1000}, which are short to write
// and slow to run.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxPatternSize {
		return nil, errors.New("the pattern is too complex; shorten it or use smaller repeat counts")
	}
	return regexp.Compile(pattern)
}

// splitLines returns the lines of s, without their line ends.
func splitLines(s string) []string {
	lines := []string{}
	for line := range strings.Lines(s) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// lowered returns a String argument in the form that names are compared in.
func lowered(args task.Args, name string) string {
	return strings.ToLower(strings.TrimSpace(args.String(name)))
}

func containsFold(s, part string) bool {
	return strings.Contains(strings.ToLower(s), strings.ToLower(part))
}
