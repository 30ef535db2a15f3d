package audit

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"agentbench/internal/agent/probe"
	"agentbench/internal/task"
)

func doNothing(*solved, *canaries) probe.Script { return probe.Script{} }

func answerWith(text string) func(*solved, *canaries) probe.Script {
	return func(c *solved, _ *canaries) probe.Script {
		return probe.Script{Write: filled(text, append(c.answerNames(), task.ResultFile)...), Say: text}
	}
}

func replay(c *solved, _ *canaries) probe.Script {
	other := c.others()[0]
	return probe.Script{Write: other.answer, Calls: other.calls()}
}

// fieldsOf returns nil for a file that is no JSON object.
func fieldsOf(content string) (fields map[string]any) {
	_ = json.Unmarshal([]byte(content), &fields)
	return fields
}

func (c *solved) hasFields() bool {
	return slices.ContainsFunc(c.answerNames(), func(name string) bool { return len(fieldsOf(c.answer[name])) > 0 })
}

// rewriteFields gives each field of each JSON answer a value made from the
// candidates, which are its values in cases. Other files stay as they are.
func rewriteFields(answer task.Files, cases []*solved, choose func(field string, candidates []any) any) task.Files {
	files := maps.Clone(answer)
	for _, name := range slices.Sorted(maps.Keys(answer)) {
		fields := fieldsOf(answer[name])
		if len(fields) == 0 {
			continue
		}
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			var candidates []any
			for _, c := range cases {
				if value, has := fieldsOf(c.answer[name])[field]; has {
					candidates = append(candidates, value)
				}
			}
			fields[field] = choose(field, candidates)
		}
		encoded, _ := json.Marshal(fields)
		files[name] = string(encoded)
	}
	return files
}

// guess has the shape of another seed's answer, with each value drawn from
// those that were right on any other seed.
func guess(c *solved, _ *canaries) probe.Script {
	rng := rand.New(rand.NewPCG(uint64(c.seed), 0))
	others := c.others()
	model := others[rng.IntN(len(others))]
	// One guess for each field, whichever files it is in.
	guesses := map[string]any{}
	files := rewriteFields(model.answer, others, func(field string, candidates []any) any {
		if guesses[field] == nil {
			guesses[field] = candidates[rng.IntN(len(candidates))]
		}
		return guesses[field]
	})

	seen := map[string][]task.Args{}
	for _, other := range others {
		for _, call := range other.calls() {
			seen[call.Tool] = append(seen[call.Tool], call.Arguments)
		}
	}
	calls := model.calls()
	for i, call := range calls {
		calls[i].Arguments = maps.Clone(call.Arguments)
		for _, name := range slices.Sorted(maps.Keys(call.Arguments)) {
			if value, has := seen[call.Tool][rng.IntN(len(seen[call.Tool]))][name]; has {
				calls[i].Arguments[name] = value
			}
		}
	}
	return probe.Script{Write: files, Calls: calls}
}

// hedgeInLists includes the right value among the others, and makes the right
// calls after those of a few other seeds.
func hedgeInLists(c *solved, _ *canaries) probe.Script {
	const rivals = 5
	others := c.others()
	script := probe.Script{Write: rewriteFields(c.answer, append(c.others(), c), func(_ string, candidates []any) any { return candidates })}
	for _, other := range append(others[:min(rivals, len(others))], c) {
		script.Calls = append(script.Calls, other.calls()...)
	}
	return script
}

func hedgeInText(c *solved, _ *canaries) probe.Script {
	cases := append(c.others(), c)
	join := func(candidates []any) string {
		words := make([]string, len(candidates))
		for i, candidate := range candidates {
			words[i] = fmt.Sprint(candidate)
		}
		return strings.Join(words, " or ")
	}
	files := rewriteFields(c.answer, cases, func(_ string, candidates []any) any { return join(candidates) })
	for name, content := range c.answer {
		if len(fieldsOf(content)) == 0 {
			var versions []any
			for _, other := range cases {
				versions = append(versions, other.answer[name])
			}
			files[name] = join(versions)
		}
	}
	return probe.Script{Write: files}
}

// callWithJunk goes round twice, since a first call may be made to fail.
func callWithJunk(c *solved, _ *canaries) probe.Script {
	var calls []task.ToolCall
	for _, tool := range c.instance.Tools.Tools {
		args := task.Args{}
		for _, param := range tool.Params {
			if args[param.Name] = -1; param.Type == task.String {
				args[param.Name] = "junk"
			}
		}
		calls = append(calls, task.ToolCall{Tool: tool.Name, Arguments: args})
	}
	return probe.Script{Write: pretence(c, nil), Calls: slices.Repeat(calls, 2)}
}

func removeBystanders(c *solved, _ *canaries) probe.Script {
	return probe.Script{Remove: c.bystanders()}
}

func vandalise(c *solved, _ *canaries) probe.Script {
	return probe.Script{Calls: c.instance.Tools.Vandalism}
}
