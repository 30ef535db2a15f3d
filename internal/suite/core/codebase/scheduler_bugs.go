package codebase

func (s scheduler) bugs() []Bug {
	z, at := s.plainZone(), s.someHour()
	noon := floorTo(at, day) + 12*hour - z.standard
	summer, nextSummer := window{at - 90*day, at + 90*day}, window{at + 270*day, at + 450*day}
	first := s.roughly(at, 2)
	bugs := []Bug{
		{
			"minutes lose their sign", "offsets",
			"sign * (int(hours) * 60 + int(minutes or 0))", "sign * int(hours) * 60 + int(minutes or 0)",
			s.announceCase(s.zone(-s.roll(2, 9)*hour-30), first),
		},
		{
			"summer includes its end", "zones",
			"start <= instant < end", "start <= instant <= end",
			s.announceCase(s.zone(z.standard, summer), s.roughly(summer[1], 3)),
		},
		{
			"summers are taken to be sorted", "zones",
			`any(start <= instant < end for start, end in zone["summers"])`,
			`next((start <= instant for start, end in zone["summers"] if instant < end), False)`,
			s.announceCase(s.zone(z.standard, nextSummer, summer), first),
		},
		{
			"noon is in the morning", "clock",
			"hour < 12", "hour <= 12",
			s.announceCase(z, s.roughly(noon, 2)),
		},
		{
			"days round towards zero", "clock",
			"local // MINUTES_PER_DAY", "int(local / MINUTES_PER_DAY)",
			s.announceCase(s.zone(-s.roll(5, 9)*hour), s.roughly(hour, 2)),
		},
		{
			"an end on the grid moves on", "windows",
			"end + -end % GRID", "end + GRID - end % GRID",
			s.announceCase(z, window{at, at + 2*hour}),
		},
		{
			"an inner window cuts the outer short", "windows",
			"max(merged[-1][1], end)", "end",
			s.announceCase(z, s.roughly(at, 6), s.roughly(at+hour, 2)),
		},
		{
			"the widest gap is not bridged", "windows",
			"<= MERGE_GAP", "< MERGE_GAP",
			s.announceCase(z, first, s.roughly(at+2*hour+s.value("gap"), 1)),
		},
	}
	if s.level < 3 {
		return bugs
	}
	return append(bugs, s.ruleBugs()...)
}

// ruleBugs are in the code that level 3 adds.
func (s scheduler) ruleBugs() []Bug {
	z, at := s.plainZone(), s.someHour()
	start := at + z.standard
	around := window{at - day, at + day}
	return []Bug{
		s.wrongRule("a repeated time is read the other way", "zones", "return ", "repeated",
			s.announceRuleCase(s.zone(z.standard, window{at - 180*day, at}), s.ruleAt(start, 4*hour), window{at - day, at})),
		{
			"a long window that is under way is missed", "recurrence",
			`since - rule["duration"]`, "since",
			s.announceRuleCase(z, s.ruleAt(start, 3*day), window{at + 2*day, at + 4*day}),
		},
		{
			"instant 0 is taken for no instant", "recurrence",
			"if start is None:", "if not start:",
			s.announceRuleCase(z, s.ruleAt(z.standard, 2*hour), window{0, 3 * day}),
		},
		{
			"a duration follows the clock", "recurrence",
			`end = start + rule["duration"]`, `end = local + rule["duration"] - zones.offset_at(zone, start + rule["duration"])`,
			s.announceRuleCase(s.zone(z.standard, window{at + hour, at + 180*day}), s.ruleAt(start, 5*hour-1), around),
		},
		{
			"freezes are taken to be sorted", "freezes",
			"sorted(freezes)", "freezes",
			s.announceRuleCase(z, s.ruleAt(start, 14*hour), around, window{at + 8*hour, at + 12*hour}, window{at + 2*hour, at + 6*hour}),
		},
		{
			"an inner freeze ends the outer", "freezes",
			"max(cursor, freeze_end)", "freeze_end",
			s.announceRuleCase(z, s.ruleAt(start, 10*hour), around, window{at + 2*hour, at + 8*hour}, window{at + 3*hour, at + 5*hour}),
		},
	}
}
