package record

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// shelveAttempt moves what is in an episode's folder to the next free
// attempts/N, and notes every shelved attempt in rec.
func shelveAttempt(dir string, rec *Record) error {
	shelf := func(n int) string { return filepath.Join(dir, attemptsDir, strconv.Itoa(n)) }
	count := 0
	for hasFile(shelf(count+1), ".") {
		count++
	}
	left, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	left = slices.DeleteFunc(left, func(e fs.DirEntry) bool { return e.Name() == attemptsDir })
	if len(left) > 0 {
		count++
		if err := moveInto(shelf(count), dir, left); err != nil {
			return err
		}
	}
	for n := 1; n <= count; n++ {
		var attempt Attempt
		calls, _ := readRegular(filepath.Join(shelf(n), UsageFile), maxEvidenceBytes)
		attempt.Usage, attempt.CostUSD = billOf(calls).Total()
		if old, _ := readRecord(filepath.Join(shelf(n), RecordFile)); old != nil {
			attempt = Attempt{Cause: old.Outcome.Cause, Usage: old.Usage, CostUSD: old.CostUSD}
		}
		rec.EarlierAttempts = append(rec.EarlierAttempts, attempt)
	}
	return ignoreMissing(fs.WalkDir(os.DirFS(filepath.Join(dir, attemptsDir)), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			rec.Evidence[path.Join(attemptsDir, name)], err = digestFile(filepath.Join(dir, attemptsDir, name))
		}
		return err
	}))
}

func moveInto(shelf, dir string, entries []fs.DirEntry) error {
	if err := os.MkdirAll(shelf, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(shelf, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
