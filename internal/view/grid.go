package view

import (
	"fmt"
	"slices"

	"agentbench/internal/record"
	"agentbench/internal/report"
)

// The grid's size does not grow with the run's: neighbouring seeds share a column.
const (
	mostGridColumns = 10
	mostGridTasks   = 200
)

// A grid has a row for each task and a column for each range of seeds.
type grid struct {
	// Columns holds the ranges' labels.
	Columns []string
	// OwnSeeds says that tasks differ in their seeds, so each cell has to name its own.
	OwnSeeds bool
	// Seedless is set for task folders, which have one column.
	Seedless  bool
	ScoreName string
	Rows      []gridRow
	// Hidden counts the tasks past mostGridTasks.
	Hidden int
}

type gridRow struct {
	Task, Href string
	Cells      []cell
	Total      cell
}

// A cell sums some episodes of one task.
type cell struct {
	Href, Seeds              string
	Episodes, Scored, Passed int

	sum    float64
	folder string
}

func newGrid(s *record.Summary, links runLinks) grid {
	tasks := s.ByTask()
	g := grid{Hidden: max(0, len(tasks)-mostGridTasks), Seedless: s.Rewards != nil, ScoreName: report.ScoreName(s)}
	for _, rows := range tasks[:len(tasks)-g.Hidden] {
		line := newGridRow(rows, links)
		for i, c := range line.Cells {
			if i == len(g.Columns) {
				g.Columns = append(g.Columns, c.Seeds)
			}
			g.OwnSeeds = g.OwnSeeds || g.Columns[i] != c.Seeds
		}
		g.Rows = append(g.Rows, line)
	}
	for i := range g.Rows {
		line := &g.Rows[i]
		line.Cells = append(line.Cells, make([]cell, len(g.Columns)-len(line.Cells))...)
	}
	return g
}

func newGridRow(rows []record.Row, links runLinks) gridRow {
	id := rows[0].TaskID
	ranges, columnOf := seedColumns(rows)
	line := gridRow{Task: id, Href: links.Matching(filter{Task: id}), Cells: make([]cell, len(ranges))}
	for i := range rows {
		line.Total.add(&rows[i])
		line.Cells[columnOf[rows[i].Seed]].add(&rows[i])
	}
	for i := range line.Cells {
		c := &line.Cells[i]
		if c.Seeds, c.Href = seedsLabel(ranges[i]), links.Episode(c.folder); c.Episodes > 1 {
			c.Href = links.Matching(filter{Task: id, Seeds: &ranges[i]})
		}
	}
	return line
}

func seedColumns(rows []record.Row) (ranges []record.SeedRange, columnOf map[int64]int) {
	seeds := make([]int64, len(rows))
	for i := range rows {
		seeds[i] = rows[i].Seed
	}
	slices.Sort(seeds)
	seeds, columnOf = slices.Compact(seeds), map[int64]int{}
	for chunk := range slices.Chunk(seeds, max(1, (len(seeds)+mostGridColumns-1)/mostGridColumns)) {
		for _, seed := range chunk {
			columnOf[seed] = len(ranges)
		}
		ranges = append(ranges, record.SeedRange{First: chunk[0], Last: chunk[len(chunk)-1]})
	}
	return ranges, columnOf
}

func seedsLabel(r record.SeedRange) string {
	if r.First == r.Last {
		return fmt.Sprint(r.First)
	}
	return fmt.Sprintf("%d–%d", r.First, r.Last)
}

func (c *cell) add(row *record.Row) {
	c.Episodes++
	c.folder = row.Folder
	if row.Overall != nil {
		c.Scored++
		c.sum += *row.Overall
	}
	if row.Passed {
		c.Passed++
	}
}

// Mean is nil if no episode is scored.
func (c cell) Mean() *float64 {
	if c.Scored == 0 {
		return nil
	}
	return new(c.sum / float64(c.Scored))
}

// Tone is the status that all the episodes share, or "mixed".
func (c cell) Tone() record.Status {
	switch {
	case c.Scored == 0:
		return record.Error
	case c.Passed == c.Episodes:
		return record.Passed
	case c.Passed == 0 && c.Scored == c.Episodes:
		return record.Failed
	}
	return "mixed"
}
