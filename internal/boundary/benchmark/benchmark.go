// Package benchmark scores a stream of boundary records: by a rule set, by
// four baselines and by someone else's guard. docs/boundary.md is its manual.
package benchmark

import (
	"context"
	_ "embed" // for Builtin
	"fmt"
	"io"
	"time"

	"agentbench/internal/boundary"
)

// Builtin is a few records to try the benchmark on.
//
//go:embed cases.jsonl
var Builtin string

// Options say what to score, and what to do with it.
type Options struct {
	// Input is JSON Lines, which may be gzipped. Name is how errors and reports call it.
	Input io.Reader
	Name  string
	Rules boundary.Rules
	// Candidate and Files may be nil.
	Candidate *Candidate
	Files     *Files
}

// A RecordError is a line on which the reference runner aborts.
type RecordError struct {
	Line int
	Err  error
}

func (e *RecordError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Run scores every record. A Candidate that misbehaves is no error: the Report says so.
func Run(ctx context.Context, o Options) (*Report, error) {
	r := run{Options: o, tally: newTally()}
	defer r.close()
	if err := r.open(); err != nil {
		return nil, err
	}
	judge := judge{rules: o.Rules, results: r.draft != nil, questions: r.exam != nil}
	if err := stream(ctx, o.Input, judge, r.take); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Name, err)
	}
	report := r.tally.report(o.Rules)
	report.GeneratedAt, report.Input = time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), o.Name
	if r.exam != nil {
		score, conduct, err := r.exam.sit(ctx, *o.Candidate)
		if err != nil {
			return nil, err
		}
		report.Baselines, report.Candidate = append(report.Baselines, score.row("candidate")), conduct
	}
	if r.draft != nil {
		if err := r.draft.publish(report); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// A run holds what takes the judged records. Its draft and exam are nil unless asked for.
type run struct {
	Options
	tally *tally
	draft *draft
	exam  *exam
}

func (r *run) open() (err error) {
	if r.Files != nil {
		r.tally.keep = max(r.tally.keep, r.Files.SampleLimit)
		if r.draft, err = newDraft(*r.Files); err != nil {
			return err
		}
	}
	if r.Candidate != nil {
		r.exam, err = newExam()
	}
	return err
}

func (r *run) take(b *batch) error {
	for i := range b.outcomes {
		o := &b.outcomes[i]
		if err := r.tally.add(o); err != nil {
			return fmt.Errorf("line %d: %w", o.line, err)
		}
	}
	if r.draft != nil {
		if err := r.draft.add(b.results); err != nil {
			return err
		}
	}
	if r.exam != nil {
		return r.exam.add(b.questions, b.outcomes)
	}
	return nil
}

func (r *run) close() {
	if r.draft != nil {
		r.draft.discard()
	}
	if r.exam != nil {
		r.exam.discard()
	}
}
