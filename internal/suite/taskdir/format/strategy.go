package format

import (
	"cmp"
	"slices"

	"agentbench/internal/document"
	"agentbench/internal/text"
)

const judgeRemedy = "verify with a script, which may call a model itself"

// A strategy is what a verifier.md says to run, from its own folder.
type strategy struct {
	command   string
	aggregate *Aggregate
}

// strategy returns nil if there is no such file.
func (r *reader) strategy(name string) *strategy {
	if !r.exists(name) {
		return nil
	}
	var s strategy
	root, _ := r.frontMatter(name)
	if root == nil {
		return &s
	}
	t := r.table(root, topName, "verifier", "document_version").open("verifier")
	if chosen, ok := chosenStrategy(t, r.place(name)); ok {
		chosen.require("type")
		if kind := chosen.label("type"); document.Fold(kind) == "script" {
			chosen.require("command")
			s.command = chosen.text("command")
		} else {
			chosen.refuse("type", "the strategy "+document.Quote(kind), judgeRemedy)
		}
	}
	outputs := t.open("outputs")
	for _, output := range [][2]string{{"reward_text", "/logs/verifier/reward.txt"}, {"reward_json", "/logs/verifier/reward.json"}} {
		if key, usual := output[0], output[1]; outputs.text(key) != usual {
			outputs.refuse(key, "a reward in another file", "write it to "+usual)
		}
	}
	s.aggregate = aggregate(outputs)
	return &s
}

// chosenStrategy ignores the others, which never run.
func chosenStrategy(verifier table, file document.Place) (chosen table, ok bool) {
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
	// As in BenchFlow, metrics and primary only describe the reward.
	t := outputs.table("aggregate_policy", "method", "weights", "threshold", "fallback", "field", "criteria", "metrics", "primary")
	if t.text("field") != "reward" {
		t.refuse("field", "a reward under another name", `call it "reward"`)
	}
	t.refuse("criteria", "a list of the metrics that must be present", "let the script check that")
	key := "method"
	if !t.has(key) && t.has("fallback") {
		key = "fallback"
	}
	if !t.has(key) && !t.has("weights") && !t.has("threshold") {
		return nil
	}
	t.require(key)
	a := &Aggregate{Method: t.choice(key, "mean", "weighted_mean", "weighted_sum", "all_pass", "any_pass", "threshold"), Weights: t.rewards("weights")}
	if t.has("threshold") {
		a.Threshold = new(t.r.reward(t.values["threshold"], t.path("threshold")))
	}
	return a
}
