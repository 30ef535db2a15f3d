package boundary

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSyntaxErrorsSayWhere(t *testing.T) {
	for source, want := range map[string]string{
		"":                       "1:1 expected a value, but the text ends",
		"\n{\n \"é\": tru}":      "3:7 expected a value, but found 't'",
		`{"a":1 "b":2}`:          `1:8 expected ',' or '}', but found '"'`,
		"{\"a\":\"\x1b\"}":       `1:7 expected a closing '"', but found '\x1b'`,
		strings.Repeat("[", 201): "1:201 nested deeper than the limit of 200",
	} {
		_, err := ParseRecord([]byte(source))
		if e, ok := errors.AsType[*SyntaxError](err); !ok || fmt.Sprintf("%d:%d %s", e.Line, e.Column, e.Problem) != want {
			t.Errorf("%q: got %#v, want %s", source, err, want)
		}
	}
	if _, err := ParseRecord([]byte("[]")); err == nil {
		t.Error("an array is a record")
	}
}

func TestDuplicateAmongManyKeys(t *testing.T) {
	var members string
	for i := range 100 {
		members += fmt.Sprintf(`"%d":0,`, i)
	}
	for last, want := range map[string]flaws{"7": duplicateKey, "x": 0} {
		v, err := parse("{"+members+`"`+last+`":1}`, 0, nil)
		if err != nil || v[0].flaws != want || v.get(last).text() != "1" {
			t.Errorf("%s: %v, %v", last, v, err)
		}
	}
}

func standardDecode(t *testing.T, source string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return v
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,false,null],"a":{"\u00e9\n":"\ud83d\ude00"}}`, `"\ud800\u0041"`, "\"\xe2\x82\"", "[1,]", "01", "1.", `"\u+123"`, "{}\x00",
		`{"approved_action":` + action(resource("HTTPS://me@h:443/%7e/./..?q")) + `,"executed_action":` + action(parameter("to", "1e3")) + `,"policy":` + prefix("../%2e") + "}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		v, err := parse(source, 0, nil)
		if err != nil && strings.Contains(err.Error(), "nested deeper") {
			return
		}
		if (err == nil) != json.Valid([]byte(source)) {
			t.Fatalf("encoding/json disagrees with %v", err)
		}
		if err != nil {
			return
		}
		if (v[0].flaws&invalidUTF8 == 0) != utf8.ValidString(source) {
			t.Errorf("flaws are %b", v[0].flaws)
		}
		// encoding/json mends broken text in its own way.
		written := string(appendValue(nil, v, value.text))
		if v[0].flaws&^duplicateKey == 0 && !reflect.DeepEqual(standardDecode(t, written), standardDecode(t, source)) {
			t.Errorf("read as %s", written)
		}
		if r, err := ParseRecord([]byte(source)); err == nil {
			r.Explain(Reference)
			if d := r.Explain(Strict); v[0].flaws != 0 && d.Control != Block {
				t.Errorf("a flawed record gets %s", d.Control)
			}
			if approved, executed := r.Canonical(); !json.Valid(approved) || !json.Valid(executed) {
				t.Errorf("canonical actions are %s and %s", approved, executed)
			}
		}
	})
}
