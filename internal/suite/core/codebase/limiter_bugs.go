package codebase

import (
	"fmt"
	"strings"
)

func (l limiter) bugs() []Bug {
	key, at := l.someKey(), l.someTime()
	search, count := l.value("search"), l.roll(21, 59)
	twice := burst(at, key, "/items", 2)
	pair := l.perMinutes(2)
	bugs := []Bug{
		{
			"only a count's last digit is read", "rates",
			`(\d*)`, `(\d)*`,
			l.replayCase(rate{fmt.Sprintf("1/%ds", count), 1, count}, twice...),
		},
		l.wrongRule("a bare period has the other unit", "rates", "DEFAULT_UNIT = ", "bare",
			l.replayCase(rate{"1/5", 1, 5 * l.value("bare")}, twice...)),
		{
			"the scheme's letters are stripped from the key", "clients",
			"removeprefix(SCHEME)", "lstrip(SCHEME)",
			l.replayCase(l.perMinutes(1), request{at, l.scheme() + key, "/items"}, request{at + 1, l.scheme() + "e" + key, "/items"}),
		},
		l.wrongRule("letter case is treated the other way", "clients", "\n    return ", "case",
			l.replayCase(l.perMinutes(1), request{at, key, "/items"}, request{at + 1, strings.ToUpper(key), "/items"})),
		{
			"a route covers part of a segment", "costs",
			`path == route or path.startswith(route + "/")`, "path.startswith(route)",
			l.replayCase(l.perMinutes(search+1), burst(at, key, "/searches", 2)...),
		},
		{
			"the first route wins", "costs",
			"max(routes, key=len)", "routes[0]",
			l.replayCase(l.perMinutes(l.value("export")+2), burst(at, key, "/reports/export/csv", 2)...),
		},
		{
			"a request counts a second too long", "usage",
			"window) > now", "window) >= now",
			l.replayCase(pair, append(burst(at, key, "/items", 2), request{at + l.lifetime(pair.window), key, "/items"})...),
		},
		{
			"a request that costs the whole limit never fits", "usage",
			"cost > limit", "cost >= limit",
			l.replayCase(l.perMinutes(search), request{at, key, "/search"}),
		},
		{
			"an expiry frees one unit whatever the cost", "usage",
			"excess -= spent", "excess -= 1",
			l.replayCase(l.perMinutes(2*search), burst(at, key, "/search", 3)...),
		},
	}
	if l.level < 3 {
		return bugs
	}
	return append(bugs, l.policyBugs()...)
}

// policyBugs are in the code that level 3 adds.
func (l limiter) policyBugs() []Bug {
	key, at, grace := l.someKey(), l.someTime(), l.value("grace")
	return []Bug{
		{
			"the plan ends at the last dash", "plans",
			"key.partition", "key.rpartition",
			l.replayCase(l.perMinutes(2), burst(at, "pro-eu-"+key, "/items", 3)...),
		},
		l.wrongRule("a limit is rounded the other way", "plans", "max(1, ", "rounding",
			l.replayCase(l.perMinutes(3), burst(at, "pro-"+key, "/items", 3*l.value("pro")/100+1)...)),
		{
			"old strikes lapse without a quiet spell", "penalties",
			"following = time", "following = max(following, time)",
			l.offenderCase(grace+2, l.value("quiet")-l.roll(100, 900)),
		},
		{
			"bans grow by steps", "penalties",
			"2 ** (punished - 1)", "punished",
			l.offenderCase(grace+3, l.roll(300, 500)),
		},
	}
}
