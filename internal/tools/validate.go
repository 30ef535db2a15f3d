package tools

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"agentbench/internal/task"
	"agentbench/internal/text"
)

const (
	// maxExactInteger is the largest integer that a float64 tells from its neighbours.
	maxExactInteger = 1<<53 - 1
	// maxQuoted bounds how much of the agent's text a message repeats.
	maxQuoted = 80
)

// validated ends a call as Invalid unless it names a tool and fits its Params.
func validated(box *task.Toolbox, next step) step {
	return func(call task.ToolCall) task.ToolCall {
		tool := findTool(box, call.Tool)
		if tool == nil {
			return ended(call, task.Invalid, unknownTool(box, call.Tool))
		}
		if problems := misfits(tool.Params, call.Arguments); len(problems) > 0 {
			return ended(call, task.Invalid, strings.Join(problems, "; ")+". Usage: "+signature(tool))
		}
		return next(call)
	}
}

func unknownTool(box *task.Toolbox, name string) string {
	names := make([]string, len(box.Tools))
	for i, tool := range box.Tools {
		names[i] = tool.Name
	}
	message := fmt.Sprintf("unknown tool %q", text.Clip(name, maxQuoted))
	if nearest, near := text.Nearest(name, names); near {
		return fmt.Sprintf("%s; did you mean %q?", message, nearest)
	}
	return message + "; list the tools to see their names"
}

// misfits says what is wrong with each Param, and names the first unknown argument.
func misfits(params []task.Param, args task.Args) (problems []string) {
	unknown := maps.Clone(args)
	for _, param := range params {
		delete(unknown, param.Name)
		value := args[param.Name]
		switch {
		case value == nil && param.Optional:
			// Models often send null for an argument that they mean to leave out.
		case value == nil:
			problems = append(problems, fmt.Sprintf("missing argument %q", param.Name))
		default:
			if want := wanted(param.Type, value); want != "" {
				problems = append(problems, fmt.Sprintf("argument %q must be %s, not %s", param.Name, want, describe(value)))
			}
		}
	}
	if len(unknown) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(unknown)))
		problems = append(problems, fmt.Sprintf("unknown argument %q", text.Clip(first, maxQuoted)))
	}
	return problems
}

// wanted says what value should have been, or returns "" if it fits.
func wanted(kind task.ParamType, value any) string {
	_, isString := value.(string)
	number, isNumber := value.(float64)
	switch {
	case kind == task.String && !isString:
		return "a string"
	case kind == task.Number && (!isNumber || !finite(number)):
		return "a finite number"
	case kind == task.Integer && (!isNumber || number != math.Trunc(number)):
		return "an integer"
	case kind == task.Integer && math.Abs(number) > maxExactInteger:
		return "an integer smaller than 2^53"
	}
	return ""
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func describe(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("the string %q", text.Clip(v, maxQuoted))
	case []any:
		return "an array"
	case map[string]any:
		return "an object"
	}
	return fmt.Sprint(value)
}

// signature spells a tool as name(a: string, b?: integer).
func signature(tool *task.Tool) string {
	params := make([]string, len(tool.Params))
	for i, param := range tool.Params {
		name := param.Name
		if param.Optional {
			name += "?"
		}
		params[i] = name + ": " + string(param.Type)
	}
	return tool.Name + "(" + strings.Join(params, ", ") + ")"
}
