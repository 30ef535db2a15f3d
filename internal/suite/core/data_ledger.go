package core

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

const (
	correctionsFile = "corrections.csv"
	bookedStatus    = "booked"
	cancelledStatus = "cancelled"
)

// A ledger is a table of true records. Its export hides them among repeats and
// mistakes, so the answer is known without undoing any of that.
type ledger struct {
	file, idColumn, idPrefix string
	columns                  []ledgerColumn
	records                  []ledgerRecord
	// unitStep tells the reader how to bring the amounts to one unit.
	unitStep string
}

type ledgerColumn struct {
	name string
	// misstate draws a wrong value. It is nil for a column that is never corrected.
	misstate func(right string) string
}

type ledgerRecord struct {
	cells []string
	// repeatPercent is the chance that the export holds the record twice.
	repeatPercent int
}

// misscaled misstates a whole number as low to high percent of itself, rounded up.
func misscaled(d *dice.Dice, low, high int) func(string) string {
	return func(right string) string {
		n, _ := strconv.Atoi(right)
		return strconv.Itoa((n*d.Between(low, high) + 99) / 100)
	}
}

// mistakenFor misstates a value as another of options.
func mistakenFor(d *dice.Dice, options ...string) func(string) string {
	return func(right string) string {
		return options[(slices.Index(options, right)+d.Between(1, len(options)-1))%len(options)]
	}
}

// export adds the table and its corrections to files, and returns the
// instructions that recover the records.
func (l ledger) export(d *dice.Dice, files task.Files) string {
	if d.Level == 3 {
		l = l.withCancellations(d)
	}
	header := []string{l.idColumn}
	for _, column := range l.columns {
		header = append(header, column.name)
	}
	var rows, corrections [][]string
	for i, record := range dice.Shuffled(d, l.records) {
		row := append([]string{fmt.Sprintf("%s-%d", l.idPrefix, 10001+i)}, record.cells...)
		if d.Chance(20) {
			corrections = append(corrections, l.spoil(d, row)...)
		}
		rows = append(rows, row)
		if d.Chance(record.repeatPercent) {
			rows = append(rows, repeatedRow(d, row))
		}
	}
	correctionHeader := []string{l.idColumn, "column", "new_value", "issued_on"}
	files[l.file] = csvText(header, dice.Shuffled(d, rows))
	files[correctionsFile] = csvText(correctionHeader, dice.Shuffled(d, corrections))
	return l.cleaningSteps(d)
}

// withCancellations adds a status column, and records that do not count.
func (l ledger) withCancellations(d *dice.Dice) ledger {
	var records []ledgerRecord
	for _, record := range l.records {
		records = append(records, ledgerRecord{append(slices.Clip(record.cells), bookedStatus), record.repeatPercent})
		if !d.Chance(10) {
			continue
		}
		cells := append(slices.Clip(record.cells), cancelledStatus)
		for i, column := range l.columns {
			if column.misstate != nil {
				cells[i] = column.misstate(cells[i])
			}
		}
		records = append(records, ledgerRecord{cells, record.repeatPercent})
	}
	l.records = records
	l.columns = append(slices.Clip(l.columns), ledgerColumn{"status", mistakenFor(d, bookedStatus, cancelledStatus)})
	return l
}

// spoil misstates one cell of row, which starts with its id, and returns the
// corrections to that cell. Only the latest is right.
func (l ledger) spoil(d *dice.Dice, row []string) (corrections [][]string) {
	i := d.Between(0, len(l.columns)-1)
	for l.columns[i].misstate == nil {
		i = d.Between(0, len(l.columns)-1)
	}
	column, right := l.columns[i], row[i+1]
	row[i+1] = column.misstate(right)
	day := 0
	correct := func(value string) {
		day += d.Between(1, 9)
		corrections = append(corrections, []string{row[0], column.name, value, fmt.Sprintf("2026-04-%02d", day)})
	}
	for range d.Between(0, dice.ByLevel(d, 0, 0, 2)) {
		correct(column.misstate(right))
	}
	correct(right)
	return corrections
}

func repeatedRow(d *dice.Dice, row []string) []string {
	repeat := slices.Clone(row)
	if d.Chance(dice.ByLevel(d, 0, 0, 60)) {
		repeat[0] = strings.ToLower(repeat[0])
	}
	return repeat
}

func (l ledger) cleaningSteps(d *dice.Dice) string {
	repeats := fmt.Sprintf("The export repeated some rows. Rows with the same %s are one record,\n  which counts once. Different ids are different records, however alike.", l.idColumn)
	corrections := fmt.Sprintf("Each row of %s replaces one cell: in the record with that\n  %s, the named column takes new_value.", correctionsFile, l.idColumn)
	steps := []string{repeats, corrections, l.unitStep}
	if d.Level == 3 {
		steps = []string{
			repeats + "\n  Letter case does not matter in an id.",
			corrections + " Where a cell was corrected\n  more than once, the correction with the latest issued_on holds.",
			"Leave out the records whose status, once corrected, is " + cancelledStatus + ".",
			l.unitStep,
		}
	}
	return fmt.Sprintf("\nBefore any of the above, clean %s, in this order:\n\n- %s\n", l.file, strings.Join(steps, "\n- "))
}

// csvText writes cells that need no quoting.
func csvText(header []string, rows [][]string) string {
	var table strings.Builder
	table.WriteString(strings.Join(header, ",") + "\n")
	for _, row := range rows {
		table.WriteString(strings.Join(row, ",") + "\n")
	}
	return table.String()
}
