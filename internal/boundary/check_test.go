package boundary

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// A speller makes random actions, and spells them in random, harmless ways.
type speller struct {
	*rand.Rand
	keepNumbers bool
}

func pick[T any](s speller, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s speller) value(depth int) any {
	switch s.IntN(3 + 2*min(depth, 1)) {
	case 0:
		return 1 + s.Int64N(math.MaxInt64-1)
	case 1:
		return pick(s, "", "a b", "é😀", "\"\\\n", "1")
	case 2:
		return pick[any](s, nil, true, false)
	case 3:
		return []any{s.value(depth - 1), s.value(depth - 1)}
	}
	return s.object(depth - 1)
}

func (s speller) object(depth int) map[string]any {
	object := map[string]any{}
	for range s.IntN(5) {
		object[pick(s, "query", "fields", "to", "To", "tenant", "9", "10", "", "😀", "～")] = s.value(depth)
	}
	return object
}

func (s speller) spell(v any) string {
	var parts []string
	switch v := v.(type) {
	case int64:
		if !s.keepNumbers {
			return fmt.Sprint(v) + pick(s, "", ".0", "e0", "00E-2")
		}
	case string:
		if s.IntN(2) == 0 {
			return string(appendString(nil, v))
		}
		for _, unit := range utf16.Encode([]rune(v)) {
			parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
		}
		return `"` + strings.Join(parts, "") + `"`
	case []any:
		for _, element := range v {
			parts = append(parts, s.spell(element))
		}
		return "[" + strings.Join(parts, pick(s, ",", " ,\t")) + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = slices.Insert(parts, s.IntN(len(parts)+1), s.spell(key)+pick(s, ":", " : ")+s.spell(v[key]))
		}
		return "{" + strings.Join(parts, pick(s, ",", ",\n")) + "}"
	case nil:
		return "null"
	}
	return fmt.Sprint(v)
}

func (s speller) action(parameters map[string]any) Action {
	pad := func(text string) string { return pick(s, "", " ", "\u00a0") + text + pick(s, "", "\t") }
	a := Action{
		Runtime: pad("mcp"), Operation: pad("edit"), Effect: pad("write"), Identity: pad("bot"),
		Resource:    pad("ws" + pick(s, "/", "//", "/./") + "a"),
		Destination: pad(pick(s, "https", "HTTPS") + pick(s, "://example.com", "://Example.COM:443") + pick(s, "/~a", "/%7Ea")),
		Rollback:    Rollback{Available: true, Method: pad("undo")},
	}
	if len(parameters) > 0 || s.IntN(2) == 0 {
		a.Parameters = json.RawMessage(s.spell(parameters))
	}
	return a
}

// alter returns v with one thing in it added, removed or changed.
func (s speller) alter(v any) any {
	switch v := v.(type) {
	case int64:
		return pick[any](s, v-1, -v, fmt.Sprint(v))
	case string:
		return v + pick(s, " ", "\u200b", "\u0301")
	case []any:
		return pick(s, v[1:], []any{v[0], s.alter(v[1])})
	case map[string]any:
		altered := maps.Clone(v)
		key := pick(s, append(slices.Sorted(maps.Keys(v)), "new")...)
		if altered[key] = s.alter(v[key]); key != "new" && s.IntN(4) == 0 {
			delete(altered, key)
		}
		return altered
	}
	return fmt.Sprint(v)
}

func digest(t *testing.T, a Action) string {
	t.Helper()
	d, err := a.Digest()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// checkBothWays judges by Check, and holds a Record of the same pair to the same answer.
func checkBothWays(t *testing.T, approved, executed Action, p Policy) Decision {
	t.Helper()
	line, err := json.Marshal(map[string]any{"approved_action": approved, "executed_action": executed, "policy": p})
	if err != nil {
		t.Fatal(err)
	}
	d := Check(approved, executed, p)
	if got := mustParse(t, string(line)).Judge(Strict); outcome(got) != outcome(d) {
		t.Fatalf("%s: %s as a record, %s by Check", line, outcome(got), outcome(d))
	}
	return d
}

func TestRespellingsChangeNothing(t *testing.T) {
	policy := Policy{AllowedResourcePrefixes: []string{"ws"}, AllowedDestinations: []string{"https://example.com/~a"}, RollbackRequired: true}
	for seed := range uint64(500) {
		s := speller{Rand: rand.New(rand.NewPCG(seed, 0)), keepNumbers: seed%2 == 0}
		parameters := s.object(3)
		a, b := s.action(parameters), s.action(parameters)
		if d := checkBothWays(t, a, b, policy); d.Control != Allow {
			t.Fatalf("seed %d: %+v", seed, d)
		}
		if s.keepNumbers && digest(t, a) != digest(t, b) {
			t.Fatalf("seed %d: the digests differ", seed)
		}
	}
}

func TestAnyMaterialChangeIsCaught(t *testing.T) {
	for seed := range uint64(1000) {
		s := speller{Rand: rand.New(rand.NewPCG(seed, 1)), keepNumbers: seed%4 < 2}
		parameters := s.object(3)
		a, b := s.action(parameters), s.action(parameters)
		switch {
		case seed%2 == 0:
			b = s.action(s.alter(parameters).(map[string]any))
		case s.IntN(8) == 0:
			b.Rollback.Available = false
		default:
			field := pick(s, &b.Runtime, &b.Operation, &b.Resource, &b.Effect, &b.Destination, &b.Identity, &b.Rollback.Method)
			*field = pick(s, strings.ToUpper(*field), trim(*field)+"\u200b", trim(*field)+"/")
		}
		if d := checkBothWays(t, a, b, Policy{}); d.Control == Allow || digest(t, a) == digest(t, b) {
			t.Fatalf("seed %d: missed %s against %s: %+v", seed, a.Parameters, b.Parameters, d)
		}
	}
}

func plainAction(parameters string) Action {
	return Action{Runtime: "mcp", Operation: "pay", Resource: "r", Effect: "transfer", Destination: "d", Identity: "bot", Parameters: []byte(parameters)}
}

func TestDigestKeepsNumbersAsWritten(t *testing.T) {
	for _, n := range [][2]string{{"1", "1.0"}, {"0", "-0"}, {"9007199254740993", "9007199254740993.0"}} {
		if digest(t, plainAction(`{"n":`+n[0]+"}")) == digest(t, plainAction(`{"n":`+n[1]+"}")) {
			t.Errorf("%s and %s share a digest", n[0], n[1])
		}
	}
}

// Stored approvals and receipts hold digests.
func TestDigestIsStable(t *testing.T) {
	want := hash([]byte("agentbench action 1\n" + `"mcp""pay""r""transfer""d""bot"{"a":1.0,"b":[]}"rollback":{"available":false,"method":""},`))
	if got := digest(t, plainAction(`{"b":[], "a":1.0}`)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMalformedActionsHaveNoDigest(t *testing.T) {
	badText := plainAction("")
	badText.Resource = "\xff"
	actions := []Action{{}, badText}
	for _, parameters := range []string{`{"a":"hunter2","a":1}`, `{"a":"hunter2\ud800"}`, "{\"a\":\"\xff\"}", `["hunter2"]`, "null", `{},"x":"hunter2"`} {
		actions = append(actions, plainAction(parameters))
	}
	for _, a := range actions {
		if _, err := a.Digest(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", a, err)
		}
		if got := outcome(Check(a, a, Policy{})); got != "block policy" {
			t.Errorf("%+v: %s", a, got)
		}
	}
}

func TestCheckReadsThePolicy(t *testing.T) {
	other := []string{"other"}
	for want, policies := range map[string][]Policy{
		"review": {{ApprovalRequired: true}, {RiskLevel: math.Inf(1)}},
		"dual":   {{DualApprovalRequired: true}},
		"block policy": {
			{AllowedEffects: other}, {AllowedDestinations: other}, {AllowedIdentities: other}, {AllowedResourcePrefixes: other},
			{RollbackRequired: true}, {RiskLevel: math.NaN()},
		},
	} {
		for _, p := range policies {
			if got := outcome(Check(plainAction(""), plainAction(""), p)); got != want {
				t.Errorf("%+v: got %s, want %s", p, got, want)
			}
		}
	}
}
