package submission

import (
	"math"
	"slices"

	"agentbench/internal/record"
	"agentbench/internal/score"
)

// The columns that begin every row of run.results. The episode's scores follow.
var leadingColumns = []string{"passed", "cause", "duration_seconds", "loop_penalty", record.Overall}

// mostAmount bounds seconds, dollars and weights, so that no sum overflows.
const mostAmount = 1e15

func scoreNames() []string { return append(score.Dimensions(), score.Reward) }

// resultsOf is run.results: a row for each episode, in the plan's order. Scores
// are not rounded, since the run's averages are of the exact ones.
func resultsOf(run *record.Run, s *record.Summary) (object, error) {
	names := slices.DeleteFunc(scoreNames(), func(name string) bool {
		return !slices.ContainsFunc(s.Rows, func(row record.Row) bool { _, has := row.Scores[name]; return has })
	})
	var rows [][]any
	err := run.Each(run.Read, func(e record.Entry) {
		if e.Record != nil {
			rows = append(rows, rowOf(e.Record, names))
		}
	})
	return object{"columns": slices.Concat(leadingColumns, names), "rows": rows}, err
}

// rowOf ends with the last score that the Record has, since the outcome hash tells an absent one from a null.
func rowOf(rec *record.Record, names []string) []any {
	row := []any{rec.Passed, rec.Outcome.Cause, rec.DurationSeconds, rec.Details["loop_penalty"], rec.Overall}
	for _, name := range names[:min(len(rec.Scores), len(names))] {
		row = append(row, rec.Scores[name])
	}
	return row
}

// readResults returns nil after a fault.
func readResults(results *node, m *record.Manifest) []record.Entry {
	names, rows := readScoreNames(results.get("columns")), results.get("rows").items()
	if results.err() == nil && len(rows) != m.Plan.Len() {
		results.get("rows").failf("has %d episodes, but run.plan has %d", len(rows), m.Plan.Len())
	}
	if results.err() != nil {
		return nil
	}
	entries := make([]record.Entry, 0, len(rows))
	for episode := range m.Plan.Episodes() {
		rec := readRow(&rows[len(entries)], names, m.Suite.Weights)
		if results.err() != nil {
			return nil
		}
		entries = append(entries, record.Entry{Episode: episode, Record: rec})
	}
	return entries
}

func readScoreNames(columns *node) []string {
	names, leads := columns.texts(), len(leadingColumns)
	known := slices.DeleteFunc(scoreNames(), func(name string) bool { return name != score.Success && !slices.Contains(names, name) })
	if columns.agree(slices.Concat(leadingColumns, known), 0, "the format"); columns.err() != nil {
		return nil
	}
	return names[leads:]
}

func readRow(row *node, names []string, weights score.Weights) *record.Record {
	cells, leads := row.items(), len(leadingColumns)
	if len(cells) <= leads || len(cells) > leads+len(names) {
		row.failf("has %d values, but must have from %d to %d", len(cells), leads+1, leads+len(names))
		return nil
	}
	passed, cause, seconds, penalty, overall := &cells[0], &cells[1], &cells[2], &cells[3], &cells[4]
	rec := &record.Record{}
	rec.Passed, rec.Outcome = passed.boolean(), record.Outcome{Status: record.Failed, Cause: record.Cause(cause.optionalText())}
	if rec.Passed {
		rec.Outcome.Status = record.Passed
	}
	rec.DurationSeconds, rec.Overall, rec.Scores = seconds.number(0, mostAmount), new(overall.number(0, 1)), score.Scores{}
	for i, name := range names[:len(cells)-leads] {
		switch cell := &cells[leads+i]; name {
		case score.Success:
			rec.Scores[name] = new(cell.number(0, 1))
		case score.Reward:
			rec.Scores[name] = cell.optionalNumber(-math.MaxFloat64, math.MaxFloat64)
		default:
			rec.Scores[name] = cell.optionalScore()
		}
	}
	if want := overallOf(rec.Scores, weights, penalty.optionalNumber(-1, 0)); math.Abs(want-*rec.Overall) > lastPlace {
		overall.failf("the overall score is %g, but must be %g according to the episode's scores and run.weights", *rec.Overall, want)
	}
	return rec
}

func overallOf(scores score.Scores, weights score.Weights, loopPenalty *float64) float64 {
	switch {
	case len(weights) == 0 && scores[score.Reward] != nil:
		return score.Round(*scores[score.Success], 4)
	case loopPenalty == nil:
		return score.Overall(scores, weights, 0)
	}
	return score.Overall(scores, weights, *loopPenalty)
}
