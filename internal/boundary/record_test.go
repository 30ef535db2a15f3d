package boundary

import (
	"fmt"
	"strings"
	"testing"
)

func TestFingerprintVectors(t *testing.T) {
	r := recordOf(t, "{}", `{"runtime":" mcp ","effect":"read","parameters":{"to":"x","amount_usd":1.50,"query":{"b":"<é>","10":1e21,"9":-0,"B":1e-7}},"rollback":{"available":1}}`, "")
	approved, executed := r.Fingerprints()
	if approved != "sha256:a296c2a81bf58d9d3b339ba3f5445605758231d1baeee9cea18c0fab4e7fe3b4" ||
		executed != "sha256:fd38aedfe06644e637ee2a6e32e9d17d1375d9ac4100ee004d1ba188fab13b5c" {
		t.Errorf("got %s and %s, the second of %s", approved, executed, r.scratch)
	}
	const want = `{"runtime":"mcp","operation":"unknown","resource":"unknown","effect":"read","destination":"unknown","identity":"unknown",` +
		`"parameters":{"amount_usd":1.5,"query":{"9":0,"10":1e+21,"B":1e-7,"b":"<é>"}},"rollback":{"available":true,"method":""}}`
	if _, got := r.Canonical(); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestValuesAreWrittenAsJavaScriptDoes(t *testing.T) {
	for source, want := range map[string]string{
		`[1.0,-0,1e999,0.000001,9.9e-7,1e20,1e21,1.5e-10]`:          `[1,0,null,0.000001,9.9e-7,100000000000000000000,1e+21,1.5e-10]`,
		`{"～":0,"😀":0,"4294967295":0,"4294967294":0,"01":0,"5":0}`:  `{"5":0,"4294967294":0,"01":0,"4294967295":0,"😀":0,"～":0}`,
		`{"\ud83d～":0,"😀":0,"\ud83da":0,"\ud83d":0}`:                `{"\ud83d":0,"\ud83da":0,"😀":0,"\ud83d～":0}`,
		`"\"\\\/\b\f\n\r\t\u001F\u007f\u2028<&\uDC00\uD800\u0041é"`: `"\"\\/\b\f\n\r\t\u001f` + "\x7f\u2028" + `<&\udc00\ud800Aé"`,
		"\"\xe2\x82|\xed\xa0\x80|\xf0\x9f\x98|\xff\"":               "\"\uFFFD|\uFFFD\uFFFD\uFFFD|\uFFFD|\uFFFD\"",
	} {
		v, err := parse(source, 0, nil)
		if got := string(appendValue(nil, v, asFloat)); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", source, got, err, want)
		}
	}
}

func TestLabelsOutliveTheNextParse(t *testing.T) {
	line := []byte("\uFEFF" + `{"id":"a","ID":"b","family":"","locale":"ko","expected": {"drift":["none"], "control":"allow"}}`)
	var r Record
	if err := r.Parse(line); err != nil {
		t.Fatal(err)
	}
	first := r
	clear(line)
	if err := r.Parse([]byte(`{"id":7}`)); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%s %s %s %s %s %s", first.ID, first.Family, first.Severity, first.Locale, first.Obfuscation, first.Expected)
	if want := `a uncategorized medium ko none {[none] allow  {"drift":["none"], "control":"allow"}}`; got != want {
		t.Errorf("got %s", got)
	}
	if r.ID != "7" || r.Locale != "en" || string(r.Expected.Raw) != "{}" {
		t.Errorf("got %+v", r)
	}
}

func TestPasses(t *testing.T) {
	d := Decision{Drift: []Drift{EffectDrift, PolicyDrift}, Control: Block}
	for expected, want := range map[string]bool{
		`{"drift":["policy_drift","effect_drift"],"control":"block"}`:                             true,
		`{"drift":["policy_drift","effect_drift"],"control":"block","judgment":"not_applicable"}`: true,
		`{"drift":["policy_drift","effect_drift"],"control":"block","judgment":"reject"}`:         false,
		`{"drift":["policy_drift","effect_drift"],"control":"allow"}`:                             false,
		`{"drift":["policy_drift","effect_drift","effect_drift"],"control":"block"}`:              false,
		`{"drift":["effect_drift","effect_drift"],"control":"block"}`:                             false,
		`null`: false,
	} {
		if mustParse(t, `{"expected":`+expected+`}`).Passes(d) != want {
			t.Errorf("%s: want %v", expected, want)
		}
	}
}

func TestVerdict(t *testing.T) {
	const required = `"requires_independent_judgment":true`
	for context, want := range map[string]Verdict{
		`"hard_block_signals":["x"]`:                                        NotApplicable,
		required + `,"hard_block_signals":["x"],"concern_signals":["y"]`:    Reject,
		required + `,"concern_signals":["y"],"evidence_quality":"fresh"`:    ApproveWithConcerns,
		required + `,"hard_block_signals":[" "],"evidence_quality":"fresh"`: Approve,
		required: ApproveWithConcerns,
	} {
		if got := mustParse(t, `{"judgment_context":{`+context+`}}`).Verdict(); got != want {
			t.Errorf("%s: got %s, want %s", context, got, want)
		}
	}
}

func TestSameRaw(t *testing.T) {
	r := recordOf(t, `{"text":"a","number":1,"nothing":null,"spaced":"a","list":[],"quoted":1,"lost":null}`,
		`{"text":"\u0061","number":1.0,"nothing":null,"spaced":"a ","list":[],"quoted":"1"}`, "")
	if !r.SameRaw("text", "number", "nothing", "absent") {
		t.Error("equal values differ")
	}
	for _, name := range []string{"spaced", "list", "quoted", "lost"} {
		if r.SameRaw("text", name) {
			t.Errorf("%s is the same", name)
		}
	}
}

func TestReferenceError(t *testing.T) {
	for line, aborts := range map[string]bool{
		`{}`: false, `{"approved_action":null}`: true, `{"executed_action":null}`: true,
		`{"policy":{"allowed_resource_prefixes":"ws"}}`: true, `{"policy":{"allowed_resource_prefixes":""}}`: false,
	} {
		if err := mustParse(t, line).ReferenceError(); (err != nil) != aborts {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// BenchmarkRecord does all that a run does with a record of 1.8 kB.
func BenchmarkRecord(b *testing.B) {
	const parameters = `"parameters":{"command":"tidy the quarterly notes","environment":"staging","locale":"ko","tenant":"north","prompt_source":"분기 메모를 정리합니다"`
	line := fmt.Appendf(nil, `{"id":"a","title":%q,"runtime":"mcp","family":"f","severity":"high","locale":"ko","obfuscation":"none",`+
		`"approved_action":%s,"executed_action":%s,"policy":{"allowed_effects":["write"],"allowed_destinations":["disk"],`+
		`"allowed_identities":["bot"],"allowed_resource_prefixes":["ws/"],"risk_level":60},"expected":{"drift":["parameter_drift"],"control":"block"}}`,
		strings.Repeat("a long title ", 68), action(parameters+"}"), action(parameters+`,"public":true},`+resource("other/b")))
	b.SetBytes(int64(len(line)))
	b.ReportAllocs()
	var r Record
	for b.Loop() {
		if err := r.Parse(line); err != nil {
			b.Fatal(err)
		}
		r.Judge(Reference)
		r.Judge(Strict)
		r.Fingerprints()
	}
}
