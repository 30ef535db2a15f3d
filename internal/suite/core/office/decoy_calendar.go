package office

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentbench/internal/task"
)

func calendarTools() []task.Tool {
	return []task.Tool{
		utility("format_date", "Write a date in another format.", formatDate,
			short("date", "An ISO date or time, such as 2026-03-02 or 2026-03-02T09:30:00Z."),
			short("format", "A pattern that may use %Y %y %m %d %B %b %A %a %H %M %S %z.")),
		utility("cron_parser", "List the minutes, hours, days and months that a cron expression selects.", parseCron,
			short("expression", "Five numeric fields, such as */15 9-17 * * 1-5.")),
	}
}

func formatDate(args task.Args) (any, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02T15:04:05"} {
		if date, err := time.ParseInLocation(layout, strings.TrimSpace(args.String("date")), time.UTC); err == nil {
			return object{"formatted": strftime(date, args.String("format"))}, nil
		}
	}
	return nil, errors.New("date must look like 2026-03-02 or 2026-03-02T09:30:00Z")
}

func strftime(date time.Time, format string) string {
	replacements := []string{"%%", "%"}
	for directive, layout := range map[string]string{
		"%Y": "2006", "%y": "06", "%m": "01", "%d": "02", "%B": "January", "%b": "Jan",
		"%A": "Monday", "%a": "Mon", "%H": "15", "%M": "04", "%S": "05", "%z": "-0700",
	} {
		replacements = append(replacements, directive, date.Format(layout))
	}
	return strings.NewReplacer(replacements...).Replace(format)
}

type cronField struct {
	name      string
	low, high int
}

func parseCron(args task.Args) (any, error) {
	fields := []cronField{{"minutes", 0, 59}, {"hours", 0, 23}, {"days_of_month", 1, 31}, {"months", 1, 12}, {"days_of_week", 0, 7}}
	parts := strings.Fields(args.String("expression"))
	if len(parts) != len(fields) {
		return nil, errors.New("expression needs five fields: minute, hour, day of month, month and day of week")
	}
	result := object{}
	for i, field := range fields {
		var values []int
		for term := range strings.SplitSeq(parts[i], ",") {
			selected := field.expand(term)
			if len(selected) == 0 {
				return nil, fmt.Errorf("%q does not select %s from %d to %d", term, field.name, field.low, field.high)
			}
			values = append(values, selected...)
		}
		slices.Sort(values)
		result[field.name] = slices.Compact(values)
	}
	return result, nil
}

// expand returns what a term such as 5, 1-5 or */10 selects, or nothing if it is invalid.
func (f cronField) expand(term string) (values []int) {
	span, stride, stepped := strings.Cut(term, "/")
	if span == "*" {
		span = fmt.Sprintf("%d-%d", f.low, f.high)
	}
	from, to, _ := strings.Cut(span, "-")
	if stepped {
		to = cmp.Or(to, strconv.Itoa(f.high))
	}
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(cmp.Or(to, from))
	step, errStep := strconv.Atoi(cmp.Or(stride, "1"))
	if errors.Join(errFirst, errLast, errStep) != nil || first < f.low || last > f.high || step < 1 || step > f.high {
		return nil
	}
	for value := first; value <= last; value += step {
		values = append(values, value)
	}
	return values
}
