package core

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/task"
)

// How the reference solvers read and clean tables.

// A deskRow is a line of a CSV file, by column name.
type deskRow map[string]string

func readDeskTable(desk task.Desk, name string) ([]deskRow, error) {
	content, err := readDeskFile(desk, name)
	if err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	if err != nil || len(lines) < 2 {
		return nil, errors.Join(fmt.Errorf("%s holds no table", name), err)
	}
	rows := make([]deskRow, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = make(deskRow, len(line))
		for j, column := range lines[0] {
			rows[i][column] = line[j]
		}
	}
	return rows, nil
}

// number is 0 for a cell that holds none, which the judge then finds wrong.
func (r deskRow) number(column string) float64 {
	n, _ := strconv.ParseFloat(r[column], 64)
	return n
}

// readDeskLedger returns the records of an exported ledger that count, each once and corrected.
func readDeskLedger(desk task.Desk, name, idColumn string) ([]deskRow, error) {
	rows, rowsErr := readDeskTable(desk, name)
	corrections, correctionsErr := readDeskTable(desk, correctionsFile)
	if err := errors.Join(rowsErr, correctionsErr); err != nil {
		return nil, err
	}
	var records []deskRow
	byID := map[string]deskRow{}
	for _, row := range rows {
		if id := strings.ToUpper(row[idColumn]); byID[id] == nil {
			byID[id], records = row, append(records, row)
		}
	}
	slices.SortStableFunc(corrections, func(a, b deskRow) int { return cmp.Compare(a["issued_on"], b["issued_on"]) })
	for _, correction := range corrections {
		if record, ok := byID[strings.ToUpper(correction[idColumn])]; ok {
			record[correction["column"]] = correction["new_value"]
		}
	}
	return slices.DeleteFunc(records, func(r deskRow) bool { return r["status"] == cancelledStatus }), nil
}

// convertUnits multiplies a column of each record by a factor from the named
// table, in the row that agrees with the record in all its other columns.
func convertUnits(desk task.Desk, records []deskRow, column, name, factorColumn string) error {
	factors, err := readDeskTable(desk, name)
	if err != nil {
		return err
	}
	var shared []string
	for column := range factors[0] {
		if column != factorColumn {
			shared = append(shared, column)
		}
	}
	keyOf := func(row deskRow) (key string) {
		for _, column := range shared {
			key += row[column] + ","
		}
		return key
	}
	factorOf := map[string]float64{}
	for _, row := range factors {
		factorOf[keyOf(row)] = row.number(factorColumn)
	}
	for _, record := range records {
		record[column] = strconv.FormatFloat(record.number(column)*factorOf[keyOf(record)], 'f', -1, 64)
	}
	return nil
}
