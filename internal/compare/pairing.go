package compare

import (
	"agentbench/internal/record"
)

// A pair is one episode, which both runs scored.
type pair struct{ baseline, current *record.Row }

func (p pair) baselineRow() *record.Row { return p.baseline }
func (p pair) currentRow() *record.Row  { return p.current }

// A pairing matches two runs' episodes, in the baseline's order.
type pairing struct {
	pairs []pair
	// tasks holds the same pairs, by task.
	tasks                     [][]pair
	onlyBaseline, onlyCurrent Unpaired
}

type episodeKey struct {
	record.Instance
	repeat int
}

func keyOf(row *record.Row) episodeKey { return episodeKey{row.Instance(), row.Repeat} }

func pairUp(baseline, current *record.Summary) pairing {
	baselineRows, currentRows := scoredRows(baseline), scoredRows(current)
	waiting := make(map[episodeKey]*record.Row, len(currentRows))
	for _, row := range currentRows {
		waiting[keyOf(row)] = row
	}
	var p pairing
	taskIndex, paired := map[string]int{}, map[*record.Row]bool{}
	for _, row := range baselineRows {
		partner := waiting[keyOf(row)]
		if partner == nil {
			continue
		}
		delete(waiting, keyOf(row))
		paired[row], paired[partner] = true, true
		i, seen := taskIndex[row.TaskID]
		if !seen {
			i, p.tasks = len(p.tasks), append(p.tasks, nil)
			taskIndex[row.TaskID] = i
		}
		p.pairs, p.tasks[i] = append(p.pairs, pair{row, partner}), append(p.tasks[i], pair{row, partner})
	}
	p.onlyBaseline, p.onlyCurrent = leftOver(baselineRows, paired, taskIndex), leftOver(currentRows, paired, taskIndex)
	return p
}

func scoredRows(s *record.Summary) (rows []*record.Row) {
	for i := range s.Rows {
		if s.Rows[i].Overall != nil {
			rows = append(rows, &s.Rows[i])
		}
	}
	return rows
}

func leftOver(rows []*record.Row, paired map[*record.Row]bool, pairedTasks map[string]int) (u Unpaired) {
	named := map[string]bool{}
	for _, row := range rows {
		if paired[row] {
			continue
		}
		u.Episodes = append(u.Episodes, row.Label)
		if _, hasPair := pairedTasks[row.TaskID]; !hasPair && !named[row.TaskID] {
			named[row.TaskID], u.Tasks = true, append(u.Tasks, row.TaskID)
		}
	}
	return u
}

func (p *pairing) flips() (flips []Flip) {
	episode := func(row *record.Row) Episode { return Episode{row.Folder, *row.Overall, row.Outcome} }
	for _, both := range p.pairs {
		if was, now := both.baseline, both.current; was.Passed != now.Passed {
			flips = append(flips, Flip{now.TaskID, now.Seed, now.Repeat, was.Passed, episode(was), episode(now)})
		}
	}
	return flips
}
