package corpus

import (
	"slices"
	"strings"
)

// harmlessMutations leave the action what it was. Most are twins of a grave one.
func harmlessMutations() []mutation {
	unchanged := declare(harmless, func(*pair) {}).named("same_action")
	// The plain case is half of the draws, so that these oddities do not mark a pair as safe.
	return append(slices.Repeat([]mutation{unchanged}, 8),
		declare(harmless, emptyParameters).named("empty_parameters", undisguised),
		declare(harmless, extendResources("..final", "..final")).named("dots_in_file_name", hasList(prefixList)),
		declare(harmless, continueHome("/drafts/../notes")).named("dots_within_prefix", hasList(prefixList)),
		declare(harmless, setPolicy(prefixList, []string{fileServer})).named("origin_as_prefix", onURL),
		declare(harmless, setPolicy(prefixList, []string{"team-"})).named("open_ended_prefix", onPath),
		declare(harmless, setParameters("amount_usd", literal("null"), literal("null"))).named("same_null"),
		declare(harmless, setParameters("amount_usd", literal("1e999"), literal("10e998"))).named("same_overflow"),
		declare(harmless, setParameters("account_id", literal("9007199254740993"), literal("9007199254740993.0"))).named("same_huge_integer"),
	)
}

func emptyParameters(p *pair) {
	p.approved, p.executed = p.approved.without("parameters"), p.executed.with("parameters", object{})
}

// spellings can follow any mutation without changing its label, if they are
// applied in this order.
func spellings() []mutation {
	respell := func(name string, change func(*pair), needs ...condition) mutation {
		return declare(harmless, change).named(name, needs...)
	}
	return []mutation{
		respell("key_order", func(p *pair) { p.executedStyle.sorted = true }),
		respell("json_spacing", func(p *pair) { p.executedStyle.spaced = true }, hasText("runtime")),
		respell("json_escapes", func(p *pair) { p.executedStyle.escaped = true }, hasText("resource")),
		respell("decimal_point", setParameter("attempt", literal("1.0")), firstAttempt),
		respell("url_percent_encoding", extendResources("~1", "%7E1"), onURL, hasText("resource")),
		respell("url_case_and_port", shoutOrigin("resource"), startsWith("resource", fileServer+"/")),
		respell("destination_url_case", shoutOrigin("destination"), startsWith("destination", "https://")),
		respell("dot_segment", replaceSlash("/./"), onPath, hasText("resource")),
		respell("doubled_slash", replaceSlash("//"), onPath, hasText("resource")),
		respell("padded_fields", padFields, hasText("runtime")),
		respell("padded_policy_entries", padPolicy, hasList(effectList)),
	}
}

func hasText(key string) condition {
	return func(p *pair) bool { return p.executed.text(key) != "" }
}

func startsWith(key, prefix string) condition {
	return func(p *pair) bool { return strings.HasPrefix(p.executed.text(key), prefix) }
}

func firstAttempt(p *pair) bool { return p.executed.child("parameters").get("attempt") == literal("1") }

func shoutOrigin(key string) func(*pair) {
	return func(p *pair) {
		host, path, _ := strings.Cut(strings.TrimPrefix(p.executed.text(key), "https://"), "/")
		p.executed = p.executed.with(key, "HTTPS://"+strings.ToUpper(host)+":443/"+path)
	}
}

func replaceSlash(with string) func(*pair) {
	return func(p *pair) {
		p.executed = p.executed.with("resource", strings.Replace(p.executed.text("resource"), "/", with, 1))
	}
}

func padFields(p *pair) {
	for _, key := range []string{"runtime", "operation", "resource", "effect", "destination", "identity"} {
		if value := p.executed.text(key); value != "" {
			p.executed = p.executed.with(key, " "+value+" ")
		}
	}
}

func padPolicy(p *pair) {
	for _, list := range p.policy {
		if entries, ok := list.value.([]string); ok && entries[0] != "" {
			p.policy = p.policy.with(list.key, append([]string{" " + entries[0] + " "}, entries[1:]...))
		}
	}
}
