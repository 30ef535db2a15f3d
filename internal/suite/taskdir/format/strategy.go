package format

import (
	"cmp"
	"path"
	"slices"

	"agentbench/internal/document"
	"agentbench/internal/text"
)

const judgeRemedy = "verify with a script, which may call a model itself"

// applyStrategy follows the verifier.md in a folder, and reports whether there is one.
func (r *reader) applyStrategy(v *Verifier, folder string) bool {
	name := path.Join(folder, "verifier.md")
	if !r.exists(name) {
		return false
	}
	root, _ := r.frontMatter(name)
	if root == nil {
		return true
	}
	t := r.table(root, topName, "verifier", "document_version").open("verifier")
	if strategy, ok := chosenStrategy(t, r.place(name)); ok {
		strategy.require("type")
		if kind := strategy.label("type"); document.Fold(kind) == "script" {
			strategy.require("command")
			v.Command, v.Dir = strategy.text("command"), v.Inside
		} else {
			strategy.refuse("type", "the strategy "+document.Quote(kind), judgeRemedy)
		}
	}
	outputs := t.open("outputs")
	for _, output := range [][2]string{{"reward_text", "/logs/verifier/reward.txt"}, {"reward_json", "/logs/verifier/reward.json"}} {
		if key, usual := output[0], output[1]; outputs.text(key) != usual {
			outputs.refuse(key, "a reward in another file", "write it to "+usual)
		}
	}
	v.Aggregate = aggregate(outputs)
	return true
}

// chosenStrategy ignores the others, which never run.
func chosenStrategy(verifier table, file document.Place) (strategy table, ok bool) {
	var names []string
	for _, p := range verifier.pairs("strategies") {
		names = append(names, p.Key)
	}
	if len(names) == 0 {
		verifier.r.Fail(file, "verifier.strategies is missing or empty; add one of type script, or remove the file")
		return table{}, false
	}
	name := cmp.Or(verifier.text("default_strategy"), names[0])
	i := slices.Index(names, name)
	if i < 0 {
		verifier.fail("default_strategy", "is an %s", document.Unknown("strategy", name, names))
		return table{}, false
	}
	return verifier.r.openTable(verifier.values["strategies"].Pairs[i].Value, verifier.path("strategies")+"."+text.Line(name, 80)), true
}

func aggregate(outputs table) *Aggregate {
	t := outputs.table("aggregate_policy", "method", "weights", "threshold", "field", "fallback")
	if len(t.values) == 0 {
		return nil
	}
	if t.text("field") != "reward" {
		t.refuse("field", "a reward under another name", `call it "reward"`)
	}
	key := "method"
	if !t.has(key) {
		key = "fallback"
	}
	a := &Aggregate{Method: t.choice(key, "mean", "weighted_mean", "weighted_sum", "all_pass", "any_pass", "threshold"), Weights: t.rewards("weights")}
	if t.has("threshold") {
		a.Threshold = new(t.r.reward(t.values["threshold"], t.path("threshold")))
	}
	return a
}
