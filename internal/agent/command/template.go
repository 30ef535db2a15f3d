package command

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/agent"
	"agentbench/internal/text"
)

// A template is a shell line with {placeholders}; {{ and }} stand for braces.
// Each value is quoted to suit the place where it stands, so that the shell
// reads it as text whatever quotes the user did or did not write.
type template struct {
	// literals has one more element than slots, and surrounds them.
	literals []string
	slots    []slot
}

type slot struct {
	name string
	// quoting is nil where no quoting is known to be safe.
	quoting quoting
}

func parseTemplate(line string) (*template, error) {
	t, err := splitTemplate(line)
	if err != nil {
		return nil, err
	}
	markers := make([]string, len(t.slots))
	for i := range markers {
		markers[i] = fmt.Sprintf("agentbench_slot_%d_", i)
	}
	quotings, err := findQuotings(t.join(markers), markers)
	if err != nil {
		return nil, fmt.Errorf("the shell cannot read the command (%w): check its quotes", err)
	}
	for i := range t.slots {
		s := &t.slots[i]
		if s.quoting = quotings[markers[i]]; s.quoting == nil && s.name == promptName {
			return nil, errUnquotable(s.name)
		}
	}
	return t, nil
}

func errUnquotable(name string) error {
	return fmt.Errorf("{%s} stands where the shell could run part of its value: make it an ordinary argument", name)
}

func splitTemplate(line string) (*template, error) {
	t := &template{}
	var literal strings.Builder
	// The braces of ${NAME} are the shell's own.
	openExpansions := 0
	for rest := line; rest != ""; {
		step := 1
		switch {
		case strings.HasPrefix(rest, "${") && !strings.HasPrefix(rest, "${{"):
			literal.WriteString("${")
			openExpansions, step = openExpansions+1, 2
		case rest[0] == '}' && openExpansions > 0:
			literal.WriteByte('}')
			openExpansions--
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			literal.WriteByte(rest[0])
			step = 2
		case rest[0] == '{':
			name, err := placeholderAt(rest)
			if err != nil {
				return nil, err
			}
			t.literals, t.slots = append(t.literals, literal.String()), append(t.slots, slot{name: name})
			literal.Reset()
			step = len(name) + 2
		case rest[0] == '}':
			return nil, errLoneBrace
		default:
			literal.WriteByte(rest[0])
		}
		rest = rest[step:]
	}
	t.literals = append(t.literals, literal.String())
	return t, nil
}

var errLoneBrace = errors.New("the command has a lone brace: write {{ or }} for a literal one")

func placeholderAt(s string) (string, error) {
	name, _, closed := strings.Cut(s[1:], "}")
	if !closed {
		return "", errLoneBrace
	}
	known := slices.Sorted(maps.Keys(placeholders(agent.Job{}, "")))
	if slices.Contains(known, name) {
		return name, nil
	}
	hint := "write {{ and }} for literal braces"
	if nearest, near := text.Nearest(name, known); near {
		hint = fmt.Sprintf("did you mean {%s}?", nearest)
	}
	return "", fmt.Errorf("unknown placeholder {%s}: %s", text.Line(name, 40), hint)
}

func (t *template) uses(name string) bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.name == name })
}

func (t *template) render(values map[string]string) (string, error) {
	filled := make([]string, len(t.slots))
	for i, s := range t.slots {
		switch value := values[s.name]; {
		case s.quoting != nil:
			filled[i] = s.quoting(value)
		case needsNoQuotes(value):
			filled[i] = value
		default:
			return "", errUnquotable(s.name)
		}
	}
	return t.join(filled), nil
}

func (t *template) join(fillings []string) string {
	line := t.literals[0]
	for i, filling := range fillings {
		line += filling + t.literals[i+1]
	}
	return line
}
