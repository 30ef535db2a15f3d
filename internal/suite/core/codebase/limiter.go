package codebase

import (
	_ "embed" // for the template
	"path"
	"slices"
	"strings"
)

//go:embed limiter.tmpl
var limiterTemplate string

// Limiter decides which requests to an API may go ahead.
func Limiter() Project {
	return Project{
		template: limiterTemplate,
		names:    []string{"throttle", "quota", "gatekeeper", "turnstile", "floodgate", "metering", "doorman", "fairshare"},
		settings: []setting{
			{"bare", []option{{"seconds", `"s"`, 1}, {"minutes", `"m"`, 60}}},
			// Each has an e, which the symptom of stripping its letters relies on.
			{"scheme", []option{{"Bearer", "Bearer", 0}, {"Token", "Token", 0}, {"ApiKey", "ApiKey", 0}}},
			{"case", []option{
				{"Letter case tells keys apart, so the key is returned as it was written", "key", 0},
				{"Letter case does not tell keys apart, so the key is returned in lower case", "key.lower()", 1},
			}},
			numberSetting("search", 2, 3, 4),
			numberSetting("reports", 3, 4, 5),
			numberSetting("export", 8, 10, 12),
			{"expiry", []option{
				{"stops counting the moment it is `window` seconds old", "time + window", 0},
				{"still counts when it is `window` seconds old, and stops a second later", "time + window + 1", 1},
			}},
			numberSetting("trial", 25, 40, 50),
			// None gives a whole number for an odd limit.
			numberSetting("pro", 150, 250, 350),
			{"rounding", []option{{"down", "hundredths // 100", 0}, {"up", "(hundredths + 99) // 100", 99}}},
			numberSetting("quiet", 3600, 5400, 7200),
			numberSetting("grace", 1, 2, 3),
			numberSetting("ban", 20, 30, 45, 60),
			numberSetting("longest", 600, 900, 1800),
		},
		model: func(roll Dice, v variant) model { return limiter{v, roll} },
	}
}

// A limiter is the model of the Limiter project.
type limiter struct {
	variant
	roll Dice
}

// A rate is some text, and what it says.
type rate struct {
	text          string
	limit, window int
}

// A charge is the time and cost of a request that went ahead.
type charge [2]int

type request struct {
	time             int
	credential, path string
}

type account struct {
	history     []charge
	refusals    []int
	bannedUntil int
}

func (l limiter) scheme() string { return l.choices["scheme"].words + " " }

func (l limiter) clientKey(credential string) string {
	key := strings.TrimPrefix(strings.TrimSpace(credential), l.scheme())
	if l.value("case") == 1 {
		return strings.ToLower(key)
	}
	return key
}

func (l limiter) costOf(target string) int {
	costs := map[string]int{"/health": 0, "/search": l.value("search"), "/reports": l.value("reports"), "/reports/export": l.value("export")}
	route, _, _ := strings.Cut(target, "?")
	for ; route != "/"; route = path.Dir(route) {
		if cost, listed := costs[route]; listed {
			return cost
		}
	}
	return 1
}

// lifetime is the age at which a request stops counting.
func (l limiter) lifetime(window int) int { return window + l.value("expiry") }

func (l limiter) used(history []charge, now, window int) (total int) {
	for _, c := range history {
		if now-c[0] < l.lifetime(window) {
			total += c[1]
		}
	}
	return total
}

// wait returns an int, or nil for a request that never fits.
func (l limiter) wait(history []charge, now, cost, limit, window int) any {
	delays := []int{0}
	for _, c := range history {
		delays = append(delays, max(0, c[0]+l.lifetime(window)-now))
	}
	slices.Sort(delays)
	for _, delay := range delays {
		if l.used(history, now+delay, window)+cost <= limit {
			return delay
		}
	}
	return nil
}

func (l limiter) limitFor(key string, limit int) int {
	for _, plan := range []string{"trial", "pro"} {
		if l.level == 3 && strings.HasPrefix(key, plan+"-") {
			return max(1, (limit*l.value(plan)+l.value("rounding"))/100)
		}
	}
	return limit
}

func (l limiter) countStrikes(refusals []int, now int) (strikes int) {
	times := append(slices.Sorted(slices.Values(refusals)), now)
	for i, next := range times[1:] {
		strikes++
		if next-times[i] >= l.value("quiet") {
			strikes = 0
		}
	}
	return strikes
}

func (l limiter) banSeconds(strikes int) (seconds int) {
	for range strikes - l.value("grace") {
		seconds = min(max(2*seconds, l.value("ban")), l.value("longest"))
	}
	return seconds
}

func (l limiter) replay(r rate, requests []request) []any {
	accounts := map[string]*account{}
	answers := []any{}
	for _, req := range requests {
		key := l.clientKey(req.credential)
		if accounts[key] == nil {
			accounts[key] = &account{}
		}
		answers = append(answers, l.answer(accounts[key], req, l.limitFor(key, r.limit), r.window))
	}
	return answers
}

func (l limiter) answer(a *account, req request, limit, window int) any {
	if req.time < a.bannedUntil {
		return a.bannedUntil - req.time
	}
	cost := l.costOf(req.path)
	delay, fits := l.wait(a.history, req.time, cost, limit, window).(int)
	switch {
	case !fits:
		return nil
	case delay == 0:
		a.history = append(a.history, charge{req.time, cost})
	case l.level == 3:
		a.refusals = append(a.refusals, req.time)
		a.bannedUntil = req.time + l.banSeconds(l.countStrikes(a.refusals, req.time))
	}
	return max(delay, a.bannedUntil-req.time)
}
