// Package leaderboard turns checked submissions into a static site, and serves it.
//
// It decides nothing about trust: an entry's place follows from its
// submission.Trust. All text on a page, a status file's too, is a stranger's.
package leaderboard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentbench/internal/submission"
)

// A Source is all that a board is made of.
type Source struct {
	// Files are in the order of their names.
	Files []submission.Checked
	// CI is nil if there is no status to show.
	CI *CIStatus
	// Version is the builder's own.
	Version string
	Time    time.Time
}

// A board is a Source, sorted into tables.
type board struct {
	Source
	Entries []*entry
	// Tables are in the order in which they are shown.
	Tables   []*table
	Problems []problem
}

// A problem is a file that was left out.
type problem struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

func newBoard(source Source) *board {
	b := &board{Source: source, Problems: []problem{}}
	tables := map[likeness]*table{}
	for _, file := range source.Files {
		if file.Err != nil {
			b.Problems = append(b.Problems, newProblem(file))
			continue
		}
		e, like := newEntry(file.Entry), likenessOf(file.Entry)
		if tables[like] == nil {
			tables[like] = newTable(like)
			b.Tables = append(b.Tables, tables[like])
		}
		e.Table = tables[like]
		e.Table.Entries = append(e.Table.Entries, e)
		b.Entries = append(b.Entries, e)
	}
	for _, t := range b.Tables {
		t.arrange()
	}
	sortTables(b.Tables)
	return b
}

// newProblem keeps the builder's folders off a public page.
func newProblem(file submission.Checked) problem {
	name := filepath.Base(file.Path)
	message := strings.ReplaceAll(file.Err.Error(), file.Path, name)
	return problem{File: name, Error: strings.TrimPrefix(message, name+": ")}
}

// sortTables puts first what a stranger cannot make up: tables like one that
// a maintainer answers for, then those of its suite or a built-in one. Size comes next.
func sortTables(tables []*table) {
	attested, suites := map[likeness]bool{}, map[string]bool{}
	for _, t := range tables {
		if t.Verified {
			attested[t.unverified()] = true
		}
		if t.Verified || t.Builtin() {
			suites[t.Fingerprint] = true
		}
	}
	slices.SortFunc(tables, func(a, b *table) int {
		return cmp.Or(
			trueFirst(a.Verified, b.Verified), cmp.Compare(a.Kind, b.Kind),
			trueFirst(attested[a.unverified()], attested[b.unverified()]), trueFirst(suites[a.Fingerprint], suites[b.Fingerprint]),
			cmp.Compare(len(b.Entries), len(a.Entries)), trueFirst(a.Conditions == "", b.Conditions == ""), cmp.Compare(a.ID, b.ID),
		)
	})
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
