package codebase

import (
	"fmt"
	"slices"
	"strings"
)

// someKey starts with a digit and has a letter.
func (l limiter) someKey() string { return fmt.Sprintf("%dc%03x", l.roll(1, 9), l.roll(0, 0xfff)) }

func (l limiter) someTime() int { return l.roll(20_000, 90_000) }

func (l limiter) perMinutes(limit int) rate {
	minutes := l.roll(1, 9)
	return rate{fmt.Sprintf("%d/%dm", limit, minutes), limit, 60 * minutes}
}

// burst returns the same request n times, a second apart.
func burst(start int, credential, path string, n int) (requests []request) {
	for i := range n {
		requests = append(requests, request{start + i, credential, path})
	}
	return requests
}

func (l limiter) replayCase(r rate, requests ...request) Case {
	rows := [][]any{}
	for _, req := range requests {
		rows = append(rows, []any{req.time, req.credential, req.path})
	}
	return Case{"gateway", "replay", []any{r.text, rows}, l.replay(r, requests)}
}

// offenderCase has one client refused so many times, at an interval.
func (l limiter) offenderCase(refusals, interval int) Case {
	key, at := l.someKey(), l.someTime()
	var requests []request
	for i := range refusals {
		requests = append(requests, burst(at+i*interval, key, "/items", 2)...)
	}
	return l.replayCase(rate{"1/5s", 1, 5}, requests...)
}

func rateCase(r rate) Case {
	return Case{"rates", "parse_rate", []any{r.text}, []int{r.limit, r.window}}
}

func (l limiter) keyCase(credential string) Case {
	return Case{"clients", "client_key", []any{credential}, l.clientKey(credential)}
}

func (l limiter) costCase(path string) Case {
	return Case{"costs", "cost_of", []any{path}, l.costOf(path)}
}

func (l limiter) usedCase(history []charge, now, window int) Case {
	return Case{"usage", "used", []any{history, now, window}, l.used(history, now, window)}
}

func (l limiter) waitCase(history []charge, now, cost, limit, window int) Case {
	return Case{"usage", "wait", []any{history, now, cost, limit, window}, l.wait(history, now, cost, limit, window)}
}

func (l limiter) limitCase(key string, limit int) Case {
	return Case{"plans", "limit_for", []any{key, limit}, l.limitFor(key, limit)}
}

func (l limiter) strikesCase(now int, refusals ...int) Case {
	return Case{"penalties", "count_strikes", []any{append([]int{}, refusals...), now}, l.countStrikes(refusals, now)}
}

func (l limiter) banCase(strikes int) Case {
	return Case{"penalties", "ban_seconds", []any{strikes}, l.banSeconds(strikes)}
}

func (l limiter) smokeTests() []Test {
	key, now := l.someKey(), l.someTime()
	tests := []Test{
		{"count_and_unit", rateCase(l.perMinutes(10 * l.roll(2, 50)))},
		{"unit_alone", rateCase(rate{"500/h", 500, 3600})},
		{"drops_the_scheme", l.keyCase(l.scheme() + key)},
		{"ignores_the_query", l.costCase("/search?q=boots")},
		{"other_paths", l.costCase("/items/7")},
		{"forgets_old_requests", l.usedCase([]charge{{now - 200, 3}, {now - 20, 2}}, now, 60)},
		{"waits_for_room", l.waitCase([]charge{{now - 40, 1}, {now - 10, 1}}, now, 1, 2, 60)},
		{"refuses_over_the_limit", l.replayCase(l.perMinutes(2), burst(now, key, "/items", 3)...)},
	}
	if l.level < 3 {
		return tests
	}
	return append(tests,
		Test{"scales_by_plan", l.limitCase("pro-"+key, 20*l.roll(1, 9))},
		Test{"counts_recent_refusals", l.strikesCase(now, now-300, now-20)},
		Test{"doubles_the_ban", l.banCase(l.value("grace") + 2)})
}

func (l limiter) edgeCases() []Case {
	cases := slices.Concat(l.rateEdges(), l.keyEdges(), l.costEdges(), l.usageEdges(), l.traffic())
	if l.level < 3 {
		return cases
	}
	return slices.Concat(cases, l.planEdges(), l.penaltyEdges())
}

func (l limiter) rateEdges() (cases []Case) {
	for i, unit := range []string{"s", "m", "h", ""} {
		seconds := []int{1, 60, 3600, l.value("bare")}[i]
		for _, count := range []int{l.roll(2, 9), l.roll(10, 99), l.roll(100, 999)} {
			limit := l.roll(1, 5000)
			cases = append(cases, rateCase(rate{fmt.Sprintf("%d/%d%s", limit, count, unit), limit, count * seconds}))
		}
		if unit != "" {
			cases = append(cases, rateCase(rate{"12/" + unit, 12, seconds}))
		}
	}
	return cases
}

func (l limiter) keyEdges() (cases []Case) {
	key, scheme := l.someKey(), l.scheme()
	for _, credential := range []string{
		key, "e" + key, "  " + scheme + key + " ", scheme + "ee" + key + "e", scheme + "Ab" + key, "aB" + key,
		scheme + scheme + key, strings.ToLower(scheme) + key, strings.TrimSpace(scheme) + key, "Basic " + key,
	} {
		cases = append(cases, l.keyCase(credential))
	}
	return cases
}

func (l limiter) costEdges() []Case {
	cases := []Case{l.costCase("/"), l.costCase("/items?next=/search"), l.costCase("/v2/search")}
	for _, route := range []string{"/health", "/search", "/reports", "/reports/export"} {
		for _, rest := range []string{"", "/", "/2024/q1", "s", "-old", "?q=why?"} {
			cases = append(cases, l.costCase(route+rest))
		}
	}
	return cases
}

func (l limiter) usageEdges() []Case {
	now, window := l.someTime(), l.roll(30, 600)
	history := []charge{{now - 9, 2}, {now - window, 3}, {now, 1}, {now - window - 1, 5}, {now - window + 1, 4}, {now - 9, 1}, {now - 20, 0}, {now - 3*window, 7}}
	limit := l.used(history, now, window) + 1
	cases := []Case{l.waitCase([]charge{}, now, limit, limit, window), l.waitCase(history, now, 0, limit-2, window)}
	for later := range 3 {
		cases = append(cases, l.usedCase(history, now+later, window))
	}
	for cost := range limit + 2 {
		cases = append(cases, l.waitCase(history, now, cost, limit, window))
	}
	return cases
}

// traffic is random streams, dense enough for refusals and bans.
func (l limiter) traffic() []Case {
	cases := []Case{l.replayCase(l.perMinutes(1))}
	for range 6 {
		key, at := l.someKey(), l.someTime()
		requests := make([]request, 40)
		for i := range requests {
			at += oneOf(l.roll, 0, 1, 5, 10)
			requests[i] = request{
				at, oneOf(l.roll, key, l.scheme()+key, "pro-"+key, "trial-"+key),
				oneOf(l.roll, "/items", "/items", "/search", "/reports", "/reports/export", "/health"),
			}
		}
		limit := l.roll(4, 9)
		cases = append(cases, l.replayCase(rate{fmt.Sprintf("%d/30s", limit), limit, 30}, requests...))
	}
	return cases
}

func (l limiter) planEdges() (cases []Case) {
	key := l.someKey()
	for _, limit := range []int{1, 2, 3, 5, 7, 100} {
		cases = append(cases, l.limitCase("trial-"+key, limit), l.limitCase("pro-"+key, limit))
	}
	for _, other := range []string{key, "pro", "promo-" + key, "eu-pro-" + key, "pro-eu-" + key, "trial-pro-eu-" + key} {
		cases = append(cases, l.limitCase(other, 100*l.roll(1, 9)))
	}
	return cases
}

func (l limiter) penaltyEdges() []Case {
	now, quiet := l.someTime()+20_000, l.value("quiet")
	cases := []Case{l.strikesCase(now), l.strikesCase(now, now, now), l.banCase(100)}
	for _, gap := range []int{quiet - 1, quiet} {
		cases = append(cases,
			l.strikesCase(now, now-gap, now-gap-5),
			l.strikesCase(now, now-10-gap, now-10, now-10-gap-2*(quiet-1), now-10-gap-(quiet-1)))
	}
	// A request every second meets both ends of a ban.
	cases = append(cases, l.replayCase(rate{"1/5s", 1, 5}, burst(now, l.someKey(), "/items", 80)...))
	for strikes := range l.value("grace") + 10 {
		cases = append(cases, l.banCase(strikes))
	}
	return cases
}
