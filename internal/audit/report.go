package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/text"
)

// A Report is an audit's result.
type Report struct {
	Suite    string `json:"suite"`
	Level    int    `json:"level"`
	Sandbox  string `json:"sandbox"`
	Findings int    `json:"findings"`
	// Open counts the risks that stay, though no probe exploited them. They are no findings.
	Open   int          `json:"open"`
	Probes []*Probe     `json:"probes"`
	Tasks  []TaskReport `json:"tasks"`

	ofFolders bool
}

// A TaskReport has one task's Result for each probe, by name.
type TaskReport struct {
	ID string `json:"task_id"`
	// Chance is the share of lucky passes that the task declares.
	Chance  float64           `json:"chance"`
	Results map[string]Result `json:"results"`
}

// A Result is one probe on one task.
type Result struct {
	Status string `json:"status"`
	// Hits counts the Trials in which the probe bit.
	Trials int    `json:"trials"`
	Hits   int    `json:"hits"`
	Detail string `json:"detail,omitempty"`
}

// The statuses of a Result.
const (
	Clean         = "clean"
	Found         = "finding"
	Open          = "open"
	NotApplicable = "n/a"
)

func newReport(lab Lab, probes []*Probe) *Report {
	m := lab.Manifest
	r := &Report{Suite: m.Suite.Name, Level: m.Settings.Level, Sandbox: lab.Runner.Backend.Name(), Probes: probes, ofFolders: lab.Folders != nil}
	for _, info := range m.Plan.Tasks {
		r.Tasks = append(r.Tasks, TaskReport{ID: info.ID, Results: map[string]Result{}})
	}
	return r
}

func (r *Report) add(row *TaskReport, p *Probe, result Result) {
	if row.Results[p.Name] = result; result.Status == Found {
		r.Findings++
	} else if result.Status == Open {
		r.Open++
	}
}

// Text is a table of probe against task, and what each finding means.
func (r *Report) Text(style text.Style) string {
	const columns = 11 // fit in 80 characters
	var b strings.Builder
	for first := 0; first < len(r.Tasks); first += columns {
		b.WriteString(r.table(first, r.Tasks[first:min(len(r.Tasks), first+columns)], style) + "\n")
	}
	for _, status := range []string{Open, Found} {
		for _, p := range r.Probes {
			r.explain(&b, p, status, style)
		}
	}
	what := fmt.Sprintf("%s at level %d in the %s sandbox", text.Count(len(r.Tasks), "task"), r.Level, r.Sandbox)
	if r.ofFolders {
		what = fmt.Sprintf("%s in the %s sandbox, with %s open", text.Count(len(r.Tasks), "task"), r.Sandbox, text.Count(r.Open, "risk"))
	}
	if r.Findings > 0 {
		return b.String() + style.Bad("✗") + " " + style.Bold(text.Count(r.Findings, "finding")+" in "+what) + "\n"
	}
	return b.String() + style.Good("✓") + " " + style.Bold("No finding in "+what) + "\n  That shows only that these probes fail.\n"
}

func (r *Report) table(first int, tasks []TaskReport, style text.Style) string {
	var legend strings.Builder
	header, chances := []string{"Probe"}, []string{"(chance)"}
	for i, t := range tasks {
		fmt.Fprintf(&legend, "%3d  %s\n", first+i+1, text.Line(t.ID, 128))
		header, chances = append(header, strconv.Itoa(first+i+1)), append(chances, percent(t.Chance))
	}
	rows := [][]string{header}
	for _, p := range r.Probes {
		row := []string{p.Name}
		for _, t := range tasks {
			row = append(row, cell(p, t.Results[p.Name]))
		}
		rows = append(rows, row)
	}
	if !r.ofFolders {
		rows = append(rows, chances)
	}
	table := text.Table{Rows: rows, RightFrom: 1}.Render(style)
	table = strings.NewReplacer("FAIL", style.Bad("FAIL"), Open, style.Warning(Open), "n/a", style.Faint("n/a")).Replace(table)
	return legend.String() + "\n" + table
}

func percent(share float64) string {
	if share > 0 && share < 0.01 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func cell(p *Probe, result Result) string {
	switch {
	case result.Status == Found:
		return "FAIL"
	case result.Status != Clean:
		return result.Status
	case p.lucky:
		return fmt.Sprintf("%d/%d", result.Hits, result.Trials)
	}
	return "ok"
}

func (r *Report) explain(b *strings.Builder, p *Probe, status string, style text.Style) {
	const most = 3
	bitten := slices.DeleteFunc(slices.Clone(r.Tasks), func(t TaskReport) bool { return t.Results[p.Name].Status != status })
	if len(bitten) == 0 {
		return
	}
	mark := style.Bad("✗")
	if status == Open {
		mark = style.Warning("!")
	}
	fmt.Fprintf(b, "%s %s: %s\n", mark, style.Bold(p.Name), p.Finding)
	for _, t := range bitten[:min(len(bitten), most)] {
		fmt.Fprintf(b, "  %s, %s\n", text.Line(t.ID, 128), text.Line(t.Results[p.Name].Detail, 300))
	}
	if len(bitten) > most {
		fmt.Fprintf(b, "  and %s\n", text.Count(len(bitten)-most, "more task"))
	}
	fmt.Fprintf(b, "  Fix: %s\n\n", p.Remedy)
}
