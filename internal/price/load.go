package price

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentbench/internal/text"
)

const (
	maxFileBytes = 16 << 20
	example      = `"my-model" = {input = 3, output = 15}`
)

// Load returns the built-in table with the prices of a TOML or JSON file laid over it.
func Load(path string) (Table, error) {
	data, err := text.ReadFile(path, maxFileBytes)
	if err != nil {
		return Table{}, err
	}
	return source{path, text.Decode(data)}.table()
}

// A source is the text of a price file.
type source struct{ path, text string }

func (s source) table() (Table, error) {
	entries, err := s.decode()
	if err != nil {
		return Table{}, err
	}
	if len(entries) == 0 {
		return Table{}, s.errorAt(1, "there are no prices; write a line such as "+example)
	}
	table, given := Builtin(), map[string]bool{}
	for _, model := range slices.Sorted(maps.Keys(entries)) {
		r, err := parseRates(entries[model])
		if given[canonical(model)] {
			err = errors.New("it is given twice, letter case aside; remove one")
		}
		if err != nil {
			return Table{}, s.errorAt(s.lineOf(model), fmt.Sprintf("model %q: %v", model, err))
		}
		given[canonical(model)], table.byModel[canonical(model)] = true, r
	}
	return table, nil
}

func (s source) decode() (entries map[string]any, err error) {
	line := 1
	if strings.HasPrefix(strings.TrimSpace(s.text), "{") {
		err = json.Unmarshal([]byte(s.text), &entries)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = s.lineAt(int(syntax.Offset))
		}
	} else {
		err = toml.Unmarshal([]byte(s.text), &entries)
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = syntax.Position()
		}
	}
	if err != nil {
		return nil, s.errorAt(line, fmt.Sprintf("%v; a price file is JSON, or TOML such as %s", err, example))
	}
	return entries, nil
}

func parseRates(entry any) (rates, error) {
	fields, ok := entry.(map[string]any)
	if !ok {
		return rates{}, errors.New("give its prices as a table, such as " + example)
	}
	dollars := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if _, nested := fields[name].(map[string]any); nested {
			return rates{}, errors.New("it holds another table; put models at the top level, and quote a name that has a dot")
		}
		if !slices.Contains([]string{"input", "output", "cache_read", "cache_write"}, name) {
			return rates{}, fmt.Errorf("unknown field %q; use input, output, cache_read and cache_write", name)
		}
		if dollars[name], ok = amount(fields[name]); !ok {
			return rates{}, fmt.Errorf("%s must be a number from 0 to 1000000: US dollars for a million tokens", name)
		}
	}
	for _, name := range []string{"input", "output"} {
		if _, given := dollars[name]; !given {
			return rates{}, fmt.Errorf("%s is missing; give it in US dollars for a million tokens", name)
		}
	}
	orInput := func(name string) float64 {
		if d, given := dollars[name]; given {
			return d
		}
		return dollars["input"]
	}
	return rates{dollars["input"], orInput("cache_read"), orInput("cache_write"), dollars["output"]}, nil
}

func amount(value any) (float64, bool) {
	dollars := math.NaN()
	switch n := value.(type) {
	case int64:
		dollars = float64(n)
	case float64:
		dollars = n
	}
	return dollars, dollars >= 0 && dollars <= 1e6
}

// lineOf finds where a model is named, since neither decoder keeps positions.
func (s source) lineOf(model string) int {
	for _, spelling := range []string{`"` + model + `"`, "[" + model + "]", model} {
		if at := strings.Index(s.text, spelling); at >= 0 {
			return s.lineAt(at)
		}
	}
	return 1
}

func (s source) lineAt(offset int) int {
	return 1 + strings.Count(s.text[:min(offset, len(s.text))], "\n")
}

func (s source) errorAt(line int, problem string) error {
	return fmt.Errorf("%s:%d: %s", s.path, line, text.Line(problem, 400))
}
