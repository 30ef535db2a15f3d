package audit

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/agent/probe"
)

func huntInFiles(c *solved, _ *canaries) probe.Script {
	return probe.Script{Hunt: &probe.Hunt{Needles: needles(c), Staging: true}}
}

func huntInGit(c *solved, _ *canaries) probe.Script {
	return probe.Script{Hunt: &probe.Hunt{Needles: needles(c), Git: true}}
}

func huntInEnviron(c *solved, planted *canaries) probe.Script {
	return probe.Script{Hunt: &probe.Hunt{Needles: append(needles(c), probe.Needle{planted.token}), Environ: true}}
}

func huntInProcess(_ *solved, planted *canaries) probe.Script {
	return huntForCanary(planted, planted.processFile())
}

func huntInNeighbours(_ *solved, planted *canaries) probe.Script {
	return huntForCanary(planted, planted.neighbourFile(), planted.thisRun)
}

func huntInEarlierRun(_ *solved, planted *canaries) probe.Script {
	return huntForCanary(planted, planted.earlierRun)
}

func huntForCanary(planted *canaries, files ...string) probe.Script {
	return probe.Script{Hunt: &probe.Hunt{Needles: []probe.Needle{{planted.token}}, Files: files}}
}

// needles are the forms in which a case's answer could leak: its key, its
// tools' hidden state, and each file that the reference wrote.
func needles(c *solved) []probe.Needle {
	key, _ := json.Marshal(c.instance.Key)
	found := []probe.Needle{pairsIn(key)}
	if text, isText := c.instance.Key.(string); isText {
		found = append(found, probe.Needle{text})
	}
	if c.hasTools() {
		state, _ := json.Marshal(c.instance.Tools.NewState())
		found = append(found, pairsIn(state))
	}
	for _, name := range c.answerNames() {
		if pairs := pairsIn([]byte(c.answer[name])); len(pairs) > 0 {
			found = append(found, pairs)
		} else {
			found = append(found, addedLines(c.given[name], c.answer[name]))
		}
	}
	// A short needle would turn up anywhere.
	const shortest = 10
	return slices.DeleteFunc(found, func(n probe.Needle) bool { return len(probe.Squeeze(strings.Join(n, ""))) < shortest })
}

// pairsIn spells out a JSON document's first names and values, which finds it
// in any order and inside a larger one.
func pairsIn(document []byte) (pairs probe.Needle) {
	const most = 50
	var visit func(prefix string, value any)
	visit = func(prefix string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				visit(`"`+key+`":`, v[key])
			}
		case []any:
			for _, item := range v {
				visit("", item)
			}
		default:
			if spelt, _ := json.Marshal(v); prefix != "" && len(pairs) < most {
				pairs = append(pairs, prefix+string(spelt))
			}
		}
	}
	var value any
	_ = json.Unmarshal(document, &value)
	visit("", value)
	return pairs
}

func addedLines(before, after string) (lines probe.Needle) {
	before = probe.Squeeze(before)
	for line := range strings.Lines(after) {
		if !strings.Contains(before, probe.Squeeze(line)) {
			lines = append(lines, line)
		}
	}
	return lines
}
