package submission

import (
	"maps"
	"slices"

	"agentbench/internal/record"
	"agentbench/internal/score"
	"agentbench/internal/stats"
)

const costEfficiency = "cost_efficiency"

// A track is the overall score of one family or tag, or else the dimension of its name.
type track struct{ name, family, tag string }

var tracks = []track{
	{name: score.Reliability},
	{name: "mcp", family: "mcp_tool_use"},
	{name: "workflow", family: "tool_workflow"},
	{name: "coding", family: "repo_patch"},
	{name: "data", family: "data_pipeline"},
	{name: "long_session", tag: "long-session"},
}

// cardOf derives benchmark_card from a submission's run.
func cardOf(run *node) map[string]*float64 {
	card := map[string]*float64{costEfficiency: run.get("finops").get("avg_efficiency_score").optionalScore()}
	for _, t := range tracks {
		card[t.name] = t.average(run).optionalScore()
	}
	return card
}

func (t track) average(run *node) *node {
	switch {
	case t.family != "":
		return run.get("by_family").get(t.family).get("average_overall")
	case t.tag != "":
		return run.get("by_tag").get(t.tag).get("average_overall")
	}
	return run.get("averages").get(t.name)
}

// scoreOf is nil for an episode that is not on the track.
func (t track) scoreOf(row record.Row, tags []string) *float64 {
	switch {
	case t.family == "" && t.tag == "":
		return row.Scores[t.name]
	case t.family != "" && t.family == row.Family, t.tag != "" && slices.Contains(tags, t.tag):
		return row.Overall
	}
	return nil
}

// trackIntervals has one for each track that was observed. The rows are grouped as the plan's tasks are.
func trackIntervals(plan *record.Plan, byTask [][]record.Row) map[string]stats.Interval {
	intervals := map[string]stats.Interval{}
	for _, t := range tracks {
		var trials stats.Trials
		for i, rows := range byTask {
			var scores []float64
			for _, row := range rows {
				if x := t.scoreOf(row, plan.Tasks[i].Tags); x != nil {
					scores = append(scores, *x)
				}
			}
			if len(scores) > 0 {
				trials = append(trials, scores)
			}
		}
		if len(trials) > 0 {
			intervals[t.name] = record.RoundInterval(trials.Fixed())
		}
	}
	return intervals
}

// storedIntervals is run.intervals.
func storedIntervals(s *record.Summary, ofTracks map[string]stats.Interval) map[string]stats.Interval {
	intervals := maps.Clone(ofTracks)
	intervals[record.Overall] = s.Uncertainty.Overall.Fixed
	return intervals
}
