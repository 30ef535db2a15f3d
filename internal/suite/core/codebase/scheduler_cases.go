package codebase

import "slices"

func (s scheduler) plainZone() zone { return s.zone(oneOf(s.roll, -1, 1) * s.roll(1, 9) * hour) }

func (s scheduler) someHour() int { return s.roll(200*24, 400*24) * hour }

// roughly returns a window that widens to so many hours from start, on any grid.
func (s scheduler) roughly(start, hours int) window {
	return window{start + s.roll(1, 4), start + hours*hour - s.roll(1, 4)}
}

// ruleAt returns a weekly rule that has a window starting at local.
func (s scheduler) ruleAt(local, duration int) rule {
	return rule{[]string{s.weekday(local)}, local - floorTo(local, day), duration}
}

func (s scheduler) announceCase(z zone, windows ...window) Case {
	return Case{"notices", "announce", []any{z, append([]window{}, windows...)}, s.announce(z, windows)}
}

func (s scheduler) announceRuleCase(z zone, r rule, period window, freezes ...window) Case {
	return Case{"notices", "announce_rule", []any{z, r, period, append([]window{}, freezes...)}, s.announceRule(z, r, period, freezes)}
}

func (s scheduler) offsetCase(standard int) Case {
	return Case{"offsets", "parse_offset", []any{s.zone(standard).Offset}, standard}
}

func (s scheduler) widenCase(w window) Case { return Case{"windows", "widen", []any{w}, s.widen(w)} }

func (s scheduler) mergeCase(windows ...window) Case {
	return Case{"windows", "merge", []any{append([]window{}, windows...)}, s.merge(windows)}
}

func (s scheduler) occurrencesCase(z zone, r rule, period window) Case {
	return Case{"recurrence", "occurrences", []any{z, r, period}, s.occurrences(z, r, period)}
}

func (s scheduler) carveCase(w window, freezes ...window) Case {
	return Case{"freezes", "carve", []any{w, append([]window{}, freezes...)}, s.carve(w, freezes)}
}

func (s scheduler) smokeTests() []Test {
	z, at := s.plainZone(), s.someHour()
	evening := floorTo(at, day) + s.roll(18, 22)*hour
	inSummer := s.zone(z.standard, window{at - 90*day, at + 90*day})
	tests := []Test{
		{"whole_hours", s.offsetCase(z.standard)},
		{"hours_and_minutes", s.offsetCase(s.roll(3, 10)*hour + 30)},
		{"standard_time", Case{"zones", "to_local", []any{z, at}, s.toLocal(z, at)}},
		{"summer_time", Case{"zones", "to_local", []any{inSummer, at}, s.toLocal(inSummer, at)}},
		{"names_the_day", Case{"clock", "weekday", []any{at}, s.weekday(at)}},
		{"evening", Case{"clock", "time_of_day", []any{evening + 5}, s.timeOfDay(evening + 5)}},
		{"widens_to_the_grid", s.widenCase(s.roughly(at, 2))},
		{"joins_an_overlap", s.mergeCase(s.roughly(at+hour, 3), s.roughly(at, 2))},
		{"runs_past_midnight", s.announceCase(z, s.roughly(evening-z.standard, 7))},
	}
	if s.level < 3 {
		return tests
	}
	return append(tests,
		Test{"repeats_weekly", s.occurrencesCase(z, s.ruleAt(evening, 90), window{evening - day, evening + 2*week - day})},
		Test{"splits_a_window", s.carveCase(window{at, at + 6*hour}, window{at + 2*hour, at + 3*hour})})
}

func (s scheduler) edgeCases() []Case {
	cases := slices.Concat(s.offsetEdges(), s.zoneEdges(), s.clockEdges(), s.windowEdges(), s.noticeEdges())
	if s.level < 3 {
		return cases
	}
	return slices.Concat(cases, s.toUTCEdges(), s.recurrenceEdges(), s.freezeEdges())
}

func (s scheduler) offsetEdges() []Case {
	cases := []Case{s.offsetCase(0), {"offsets", "parse_offset", []any{"UTC-3:15"}, -195 * s.value("sign")}}
	for _, size := range []int{30, s.roll(1, 9) * hour, 11 * hour, s.roll(1, 9)*hour + 30, 12*hour + 45} {
		cases = append(cases, s.offsetCase(size), s.offsetCase(-size))
	}
	return cases
}

// changingZone has three summers, sorted neither way, and lists when they start and end.
func (s scheduler) changingZone() (z zone, changes []int) {
	at := s.someHour()
	z = s.zone(s.roll(-44, 48) * 15)
	for _, year := range []int{0, 1, -1} {
		summer := window{at + year*52*week, at + (year*52+s.roll(20, 30))*week}
		z.Summers, changes = append(z.Summers, summer), append(changes, summer[:]...)
	}
	return z, changes
}

func (s scheduler) zoneEdges() (cases []Case) {
	z, changes := s.changingZone()
	for _, change := range changes {
		for _, instant := range []int{change - 1, change} {
			local := s.toLocal(z, instant)
			cases = append(cases, Case{"zones", "offset_at", []any{z, instant}, local - instant}, Case{"zones", "to_local", []any{z, instant}, local})
		}
	}
	return cases
}

func (s scheduler) toUTCEdges() (cases []Case) {
	z, changes := s.changingZone()
	for _, change := range changes {
		for _, past := range []int{-1, 0, s.value("shift") - 1, s.value("shift")} {
			local := change + z.standard + past
			c := Case{Module: "zones", Function: "to_utc", Args: []any{z, local}}
			if instant, exists := s.toUTC(z, local); exists {
				c.Want = instant
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func (s scheduler) clockEdges() (cases []Case) {
	for _, midnight := range []int{0, -s.roll(1, 30) * day, s.roll(1, 400) * day} {
		for _, local := range []int{midnight - 1, midnight} {
			cases = append(cases, Case{"clock", "day_of", []any{local}, floorTo(local, day) / day}, Case{"clock", "weekday", []any{local}, s.weekday(local)})
		}
	}
	for _, minute := range []int{-1, 0, 59, hour, 12*hour - 1, 12 * hour, 13*hour - 1, 13 * hour} {
		local := s.roll(-9, 9)*day + minute
		cases = append(cases, Case{"clock", "time_of_day", []any{local}, s.timeOfDay(local)})
	}
	for local := 0; local < week; local += day {
		cases = append(cases, Case{"clock", "weekday", []any{local}, s.weekday(local)})
	}
	return cases
}

func (s scheduler) windowEdges() (cases []Case) {
	at, gap := s.someHour(), s.value("gap")
	for past := -1; past <= 1; past++ {
		cases = append(cases,
			s.widenCase(window{at + past, at + hour + past}),
			s.widenCase(window{-at + past, -at + hour + past}),
			s.mergeCase(window{at + gap + past, at + day}, window{at - hour, at}))
	}
	return append(cases,
		s.mergeCase(),
		s.mergeCase(s.roughly(at, 2), s.roughly(at+hour, 3), s.roughly(at-day, 1)),
		s.mergeCase(s.roughly(at+9*hour, 3), s.roughly(at+hour, 1), s.roughly(at, 10), s.roughly(at+5*hour, 1)))
}

func (s scheduler) noticeEdges() (cases []Case) {
	z, changes := s.changingZone()
	midnight := floorTo(changes[0], day) - week - z.standard
	for _, w := range []window{s.roughly(changes[0]-hour, 4), s.roughly(changes[1]-3*hour, 4), {midnight - hour, midnight}, {midnight, midnight + week + hour}} {
		cases = append(cases, Case{"notices", "describe", []any{z, w}, s.describe(z, w)})
	}
	// These are neighbours only once they are widened.
	return append(cases, s.announceCase(z), s.announceCase(z, s.roughly(midnight+s.value("gap"), 1), s.roughly(midnight-hour, 1)))
}

func (s scheduler) recurrenceEdges() (cases []Case) {
	z, changes := s.changingZone()
	for _, change := range changes[:2] {
		around := window{change - 2*week, change + 2*week}
		for _, past := range []int{-3 * hour, 10} {
			r := s.ruleAt(change+z.standard+past, 6*hour)
			r.Weekdays = append(r.Weekdays, s.weekday(change+3*day))
			cases = append(cases, s.occurrencesCase(z, r, around), s.announceRuleCase(z, r, around, s.roughly(change+week, 3)))
		}
	}
	z = s.plainZone()
	for _, start := range []int{0, s.someHour()} {
		r, end := s.ruleAt(start+z.standard, 6*day), start+6*day
		for _, period := range []window{{end - 1, end}, {end, end + 1}, {start - 1, start}, {start, start + 1}} {
			cases = append(cases, s.occurrencesCase(z, r, period))
		}
	}
	return cases
}

func (s scheduler) freezeEdges() []Case {
	at, shortest := s.someHour(), s.value("shortest")
	w := window{at, at + 20*hour}
	return []Case{
		s.carveCase(window{at, at + shortest}),
		s.carveCase(window{at, at + shortest - 1}),
		s.carveCase(w, w),
		s.carveCase(w, window{at + shortest, w[1] - shortest + 1}),
		s.carveCase(w, s.roughly(at-day, 2), s.roughly(at+day, 2)),
		s.carveCase(w, s.roughly(at-hour, 3), s.roughly(w[1]-hour, 3)),
		s.carveCase(w, s.roughly(at+8*hour, 2), s.roughly(at+14*hour, 2), s.roughly(at+2*hour, 2)),
		s.carveCase(w, s.roughly(at+5*hour, 2), s.roughly(at+2*hour, 9), s.roughly(at+10*hour, 3)),
	}
}
