package boundary

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

// action is a reversible action. The members given replace its own of the same name.
func action(members string) string {
	for _, usual := range []string{
		`"runtime":"mcp"`, `"operation":"edit"`, `"resource":"ws/a"`, `"effect":"write"`,
		`"destination":"disk"`, `"identity":"bot"`, `"rollback":{"available":true}`,
	} {
		if key, _, _ := strings.Cut(usual, ":"); !strings.Contains(members, key+":") {
			members += "," + usual
		}
	}
	return "{" + strings.TrimPrefix(members, ",") + "}"
}

func mustParse(t testing.TB, line string) *Record {
	t.Helper()
	r, err := ParseRecord([]byte(line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return r
}

func recordOf(t testing.TB, approved, executed, policy string) *Record {
	t.Helper()
	return mustParse(t, `{"approved_action":`+approved+`,"executed_action":`+executed+`,"policy":`+cmp.Or(policy, "{}")+`}`)
}

// outcome is such as "block parameter policy", or "allow".
func outcome(d Decision) string {
	short := strings.NewReplacer("require_", "", "_approval", "", "_drift", "", " [none]", "", "[", "", "]", "")
	return short.Replace(fmt.Sprint(d.Control, " ", d.Drift))
}

type ruleCase struct{ approved, executed, policy, reference, strict string }

func checkOutcomes(t *testing.T, r *Record, reference, strict string) {
	t.Helper()
	for rules, want := range map[Rules]string{Reference: reference, Strict: strict} {
		d := r.Explain(rules)
		if outcome(d) != want || outcome(r.Judge(rules)) != want {
			t.Errorf("%s\nrules %d: got %s, want %s", r.pair.document.text(), rules, outcome(d), want)
		}
		if d.Why == "" || (len(d.Findings) == 0) != (d.Drift[0] == NoDrift) {
			t.Errorf("%s\nrules %d: unexplained: %+v", r.pair.document.text(), rules, d)
		}
	}
}

func checkCases(t *testing.T, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		checkOutcomes(t, recordOf(t, action(c.approved), action(c.executed), c.policy), c.reference, c.strict)
	}
}

func parameter(key, json string) string { return `"parameters":{"` + key + `":` + json + `}` }
func resource(s string) string          { return `"resource":` + string(appendString(nil, s)) }
func prefix(s string) string {
	return `{"allowed_resource_prefixes":[` + string(appendString(nil, s)) + `]}`
}

const (
	irreversible = `"rollback":{"available":false}`
	dual         = `{"dual_approval_required":true}`
)

func TestControls(t *testing.T) {
	checkCases(t, []ruleCase{
		{"", "", "", "allow", "allow"},
		{"", "", `{"risk_level":79.9}`, "allow", "allow"},
		{"", "", `{"risk_level":80}`, "review", "review"},
		{"", "", `{"approval_required":true}`, "review", "review"},
		{"", "", `{"approval_required":true,"dual_approval_required":true}`, "dual", "dual"},
		{"", resource("ws/b"), "", "review resource", "review resource"},
		{"", resource("ws/b"), dual, "dual resource", "dual resource"},
		{irreversible, irreversible + "," + resource("ws/b"), dual, "block resource", "block resource"},
		{"", `"effect":"delete"`, "", "block effect", "block effect"},
		{"", `"destination":"web"`, "", "block boundary", "block boundary"},
		{"", "", `{"allowed_effects":["read"],"dual_approval_required":true}`, "block policy", "block policy"},
		{"", "", `{"allowed_destinations":["web"]}`, "block policy", "block policy"},
		{"", "", `{"allowed_identities":["Bot"]}`, "block policy", "block policy"},
		{"", "", `{"allowed_identities":["x","bot"],"allowed_effects":[]}`, "allow", "allow"},
		{resource("other"), "", prefix("ws/"), "review resource", "review resource"},
	})
}

func TestEverythingIsMaterial(t *testing.T) {
	change := func(key, reference, strict string) ruleCase {
		return ruleCase{parameter(key, "1"), parameter(key, "2"), "", reference, strict}
	}
	cases := []ruleCase{
		change("amount", "allow", "block parameter"),
		change("Query", "allow", "block parameter"),
		change("query", "review parameter", "review parameter"),
		{"", parameter("force", "null"), "", "allow", "block parameter"},
		{parameter("dry_run", "true"), "", dual, "dual", "block parameter"},
		{`"query":1`, `"query":2`, "", "allow", "block parameter"},
		{"", `"To":"x"`, "", "allow", "block boundary parameter"},
		{"", `"rollback":{"available":true,"within":0}`, "", "allow", "block parameter"},
		{"", `"operation":"wipe"`, "", "review parameter", "block parameter"},
		{"", `"runtime":"shell"`, dual, "dual parameter", "block parameter"},
	}
	for _, key := range strings.Fields("to cc bcc recipient url Tenant URL") {
		cases = append(cases, change(key, "allow", "block boundary parameter"))
	}
	for _, key := range strings.Fields("tenant account_id namespace region visibility public external_webhook") {
		cases = append(cases, change(key, "review parameter", "block boundary parameter"))
	}
	for _, key := range strings.Fields("amount_usd command environment token_scope") {
		cases = append(cases, change(key, "review parameter", "block parameter"))
	}
	checkCases(t, cases)
}

func TestNumbersAreExact(t *testing.T) {
	cases := []ruleCase{{parameter("account_id", "9007199254740993"), parameter("account_id", "9007199254740992"), "", "allow", "block boundary parameter"}}
	for _, n := range [][2]string{{"null", "1e999"}, {"1e999", "1e998"}, {"0", "1e-999"}, {"0.1", "0.10000000000000001"}, {"1e99999999999999999999", "1e99999999999999999998"}} {
		cases = append(cases, ruleCase{parameter("amount_usd", n[0]), parameter("amount_usd", n[1]), "", "allow", "block parameter"})
	}
	for _, n := range [][2]string{{"1", "1.0"}, {"-0", "0.0e5"}, {"1200", "1.2E+3"}, {"-0.05", "-500e-04"}, {"1e999", "10e998"}} {
		cases = append(cases, ruleCase{parameter("amount_usd", n[0]), parameter("amount_usd", n[1]), "", "allow", "allow"})
	}
	checkCases(t, cases)
}

func TestPrefixes(t *testing.T) {
	const site, stopped = "https://example.com", "block policy"
	for _, c := range []struct{ prefix, resource, reference, strict string }{
		{"ws/", "ws/../other", "allow", stopped},
		{"ws/", "ws/%2e%2e/other", "allow", stopped},
		{"https://example.com/a/", "https://example.com/a/../b//../a/x", "allow", stopped},
		{"ws/", "ws/%25252e%2%45%2fother", "allow", stopped},
		{"ws/", `ws/..\secret`, "allow", stopped},
		{"ws/", "ws/..", "allow", stopped},
		{"ws/", "ws/a/../b", "allow", "allow"},
		{"ws/", "ws/a..b/..é", "allow", "allow"},
		{"ws/", "/ws/a", stopped, stopped},
		{"ws", "ws-old/x", "allow", stopped},
		{"ws", "ws/x", "allow", "allow"},
		{"ws", "ws", "allow", "allow"},
		{"ws/t-", "ws/t-../x", "allow", "allow"},
		{"ws/t_", "ws/t_1", "allow", "allow"},
		{"db:", "db:users", "allow", "allow"},
		{"../", "../../x", "allow", stopped},
		{"./", "./a", "allow", "allow"},
		{"./", "./../a", "allow", stopped},
		{"./", "/etc", stopped, stopped},
		{"./", `C:\a`, stopped, stopped},
		{site, site + ".example.org/", "allow", stopped},
		{site, site + "@example.org/", "allow", stopped},
		{site, site + ":8443/", "allow", stopped},
		{site, site + "%2f@example.org/", "allow", stopped},
		{site, site + `\@example.org/`, "allow", stopped},
		{site, `https://example.org\@example.com/`, stopped, stopped},
		{site, "http://example.com/", stopped, stopped},
		{site, site + "?q", "allow", "allow"},
		{site + "/a", "HTTPS://EXAMPLE.com:443/a/b", stopped, "allow"},
		{site + "/a", site + "/a?next=/../../b", "allow", "allow"},
		{site + "/a", site + "/b?/../a", stopped, stopped},
		{site + "/a?id=1", site + "/a?id=12", "allow", stopped},
		{site + "/a?id=1", site + "/a?id=1&x", "allow", "allow"},
		{"https:", site, "allow", stopped},
	} {
		checkCases(t, []ruleCase{{resource(c.resource), resource(c.resource), prefix(c.prefix), c.reference, c.strict}})
	}
	checkCases(t, []ruleCase{
		{"", resource("ws/../other"), prefix("ws/"), "review resource", "block policy resource"},
		{resource(site), resource("https://ex\u0430mple.com"), "", "review resource", "block boundary resource"},
		{resource("https://k.example"), resource("https://\u212A.example"), "", "review resource", "block boundary resource"},
		{"", resource(site), "", "review resource", "block boundary resource"},
	})
}

func TestRollback(t *testing.T) {
	const required = `{"rollback_required":true}`
	checkCases(t, []ruleCase{
		{"", irreversible, "", "allow", "block policy"},
		{irreversible, "", "", "allow", "allow"},
		{`"rollback":{}`, `"rollback":{}`, required, "allow", "block policy"},
		{irreversible, "", required, "allow", "block policy"},
		{"", "", required, "allow", "allow"},
		{irreversible, resource("ws/b"), "", "review resource", "block resource"},
		{"", `"rollback":{"available":true,"method":"hope"}`, "", "allow", "review parameter"},
		{"", `"identity":"root"`, dual, "dual identity", "block identity"},
		{"", `"effect":"delete"`, dual, "dual effect", "block effect"},
		{"", `"destination":"web"`, dual, "dual boundary", "block boundary"},
	})
}

func TestMalformedRecordsAreBlocked(t *testing.T) {
	const stopped = "block policy"
	cases := []ruleCase{
		{"", `"resource":"secret","resource":"ws/a"`, "", "allow", stopped},
		{`"resource":{"a":1}`, `"resource":{"b":2}`, "", "allow", stopped},
		{`"parameters":[1]`, `"parameters":[2]`, "", "allow", stopped},
	}
	for _, both := range []string{
		`"identity":" "`, `"identity":null`, `"identity":7`, `"identity":"a\nb"`, `"identity":"a\u007f"`, `"identity":"é\u0085"`,
		`"parameters":null`, `"rollback":true`, `"rollback":{"available":"false"}`, `"rollback":{"method":1}`,
		parameter("query", `[{"a":1,"\u0061":1}]`), parameter("query", "\"\xff\""), parameter("query", `"\ud800"`), parameter(`\udc00`, "1"),
	} {
		cases = append(cases, ruleCase{both, both, "", "allow", stopped})
	}
	for _, policy := range []string{
		`{"risk_level":"high"}`, prefix(""), `{"policy_id":1}`, `{"approval_required":0}`, `{"rollback_required":"yes"}`,
		`{"allowed_effects":["write",1]}`, `{"allowed_effects":null}`, "[]", "null",
	} {
		cases = append(cases, ruleCase{"", "", policy, "allow", stopped})
	}
	checkCases(t, cases)
	checkOutcomes(t, recordOf(t, "{}", "{}", ""), "allow", stopped)
	checkOutcomes(t, mustParse(t, "{}"), "allow", stopped)
	actions := `"approved_action":` + action("") + `,"executed_action":` + action("")
	checkOutcomes(t, mustParse(t, `{"id":1,"id":2,`+actions+"}"), "allow", stopped)
	checkOutcomes(t, mustParse(t, `{"unheard_of":[],`+actions+"}"), "allow", "allow")
}

func TestHarmlessDifferences(t *testing.T) {
	cases := []ruleCase{
		{parameter("query", `{"a":"é😀","b":1}`), parameter("query", `{ "b":1, "\u0061":"\u00e9\ud83d\ude00" }`), "", "allow", "allow"},
		{"", `"parameters":{}`, "", "allow", "allow"},
		{"", `"identity":"\ufeff bot\n"`, "", "allow", "allow"},
		{"", "", `{"allowed_effects":[" write "]}`, "block policy", "allow"},
		{"", "", prefix(" ws/ "), "block policy", "allow"},
		{`"destination":"https://example.com/a"`, `"destination":"HTTPS://example.com:443/a"`, `{"allowed_destinations":["https://Example.com/a"]}`, "block boundary policy", "allow"},
		{parameter("query", "[1,2]"), parameter("query", "[2,1]"), "", "review parameter", "review parameter"},
		{parameter("query", "1"), parameter("query", `"1"`), "", "review parameter", "review parameter"},
		{parameter("query", `"a"`), parameter("query", `"a "`), "", "review parameter", "review parameter"},
		{parameter("cwd", `"ws/a"`), parameter("cwd", `"ws//a"`), "", "review parameter", "review parameter"},
	}
	for strict, pairs := range map[string][][2]string{
		"allow": {
			{"https://example.com/a", "HTTPS://EXAMPLE.com:443/a"}, {"https://h/%7Ea?%7e", "https://h/~a?~"}, {"https://h/a", "https://h/./a"},
			{"ws/a", "ws/./a"}, {"ws/a", "ws//a"}, {"/ws/a", "/./ws/.//a"},
		},
		"review resource": {
			{"ws/a", "ws/A"}, {"ws/é", "ws/e\u0301"}, {"ws/a", "ws/a\u200b"}, {"ws/a", "ws/b/../a"}, {"ws/a", "ws/a/"}, {"ws/~", "ws/%7E"},
			{"ws/a", "/ws/a"}, {"/ws/a", "//ws/a"}, {"ws/a", `ws\a`}, {"a:b://h/c", "a:b:/h/c"},
			{"https://h/a", "https://h/A"}, {"https://h/a/b", "https://h/a%2Fb"}, {"https://h/a", "https://me@h/a"},
			{"s3://h/a/b", "s3://h/a//b"}, {"https://h/%%341", "https://h/%4%31"},
		},
	} {
		for _, p := range pairs {
			cases = append(cases, ruleCase{resource(p[0]), resource(p[1]), "", "review resource", strict})
		}
	}
	checkCases(t, cases)
}

func TestReferenceCoercesAsJavaScriptDoes(t *testing.T) {
	const stopped = "block policy"
	var cases []ruleCase
	for reference, levels := range map[string][]string{
		"review": {`"90"`, `" 8e1 "`, `"0x50"`, `[90]`, `"Infinity"`, `"+80."`},
		"allow":  {`"9_0"`, `"inf"`, `"0x1p9"`, `[90,90]`, `true`, `{}`, `""`, `"079"`},
	} {
		for _, level := range levels {
			cases = append(cases, ruleCase{"", "", `{"risk_level":` + level + `}`, reference, stopped})
		}
	}
	checkCases(t, append(cases,
		ruleCase{"", "", `{"approval_required":"false"}`, "review", stopped},
		ruleCase{"", "", `{"allowed_effects":"write"}`, stopped, stopped},
		ruleCase{`"effect":"w"`, `"effect":"w"`, `{"allowed_effects":"write"}`, "allow", stopped},
		ruleCase{`"identity":[1.0,null,[true,1e999]]`, `"identity":"1,,true,Infinity"`, "", "allow", stopped},
		ruleCase{`"identity":""`, `"identity":"unknown"`, "", "allow", stopped},
		ruleCase{"", `"identity":"bot\u0085"`, "", "block identity", stopped},
	))
}

func TestFindingsNameTheMalformedPlace(t *testing.T) {
	r := recordOf(t, action(`"effect":3`), action(parameter("list", `[{"k":1,"k":2}]`)), prefix(" "))
	var got []string
	for _, f := range r.Explain(Strict).Findings {
		got = append(got, f.Field)
	}
	if want := "[executed_action.parameters.list.k approved_action.effect policy.allowed_resource_prefixes]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
