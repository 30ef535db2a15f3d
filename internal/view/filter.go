package view

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/record"
)

// A filter chooses and orders a run's episodes. It lives in the page's address.
type filter struct {
	Status, Cause, Task, Family, Search, Order string
	Seeds                                      *record.SeedRange
	// Page counts from 0.
	Page int
}

// words maps the names in a query to the fields that hold plain text.
func (f *filter) words() map[string]*string {
	return map[string]*string{"status": &f.Status, "cause": &f.Cause, "task": &f.Task, "family": &f.Family, "q": &f.Search, "order": &f.Order}
}

func parseFilter(query url.Values) (filter, error) {
	var f filter
	for name, field := range f.words() {
		*field = query.Get(name)
	}
	page, err := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	if err != nil || page < 1 {
		return f, errors.New("page must be a whole number from 1")
	}
	f.Page = page - 1
	if seeds := query.Get("seeds"); seeds != "" {
		f.Seeds = new(record.SeedRange)
		if _, err := fmt.Sscanf(seeds, "%d..%d", &f.Seeds.First, &f.Seeds.Last); err != nil {
			return f, errors.New("seeds must be a range, such as 1..20")
		}
	}
	return f, nil
}

// Query is what parseFilter reads.
func (f filter) Query() url.Values {
	query := url.Values{}
	for name, field := range f.words() {
		if *field != "" {
			query.Set(name, *field)
		}
	}
	if f.Seeds != nil {
		query.Set("seeds", fmt.Sprintf("%d..%d", f.Seeds.First, f.Seeds.Last))
	}
	if f.Page > 0 {
		query.Set("page", strconv.Itoa(f.Page+1))
	}
	return query
}

func (f filter) matches(row *record.Row) bool {
	allows := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return allows(f.Status, string(row.Outcome.Status)) && allows(f.Cause, string(row.Outcome.Cause)) &&
		allows(f.Task, row.TaskID) && allows(f.Family, row.Family) &&
		(f.Seeds == nil || f.Seeds.First <= row.Seed && row.Seed <= f.Seeds.Last) &&
		(f.Search == "" || strings.Contains(strings.ToLower(row.Label+" "+row.Outcome.Detail), strings.ToLower(f.Search)))
}

// apply returns every page.
func (f filter) apply(rows []record.Row) []*record.Row {
	chosen := where(rows, f.matches)
	slices.SortStableFunc(chosen, func(a, b *record.Row) int { return cmp.Compare(f.rank(a), f.rank(b)) })
	return chosen
}

// rank puts what was not observed last.
func (f filter) rank(row *record.Row) float64 {
	switch {
	case f.Order == "lowest" && row.Overall != nil:
		return *row.Overall
	case f.Order == "costliest" && row.CostUSD != nil:
		return -*row.CostUSD
	case f.Order == "slowest":
		return -row.DurationSeconds
	}
	return math.Inf(1)
}

func where(rows []record.Row, keep func(*record.Row) bool) (kept []*record.Row) {
	for i := range rows {
		if keep(&rows[i]) {
			kept = append(kept, &rows[i])
		}
	}
	return kept
}
