package jsonfmt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

const vector = `{"z":[1.0,1,0.00001,0.0001,1e16,1e15,-0.0,0.10,null,true,Infinity],"é":"Zoë 日本 🚀","a":"<a&b>/\"\\\n\u007f","B":{}}`

func rewrite(document string, write func(any) ([]byte, error)) (string, error) {
	value, err := Decode([]byte(document))
	if err != nil {
		return "", err
	}
	data, err := write(value)
	return string(data), err
}

func TestVectorOfAgentBench029(t *testing.T) {
	const want = `{"B":{},"a":"<a&b>/\"\\\n\u007f","z":[1.0,1,1e-05,0.0001,1e+16,1000000000000000.0,-0.0,0.1,null,true,Infinity],"\u00e9":"Zo\u00eb \u65e5\u672c \ud83d\ude80"}`
	if got, err := rewrite(vector, Canonical); got != want {
		t.Errorf("got %s, %v", got, err)
	}
	value, _ := Decode([]byte(vector))
	if got, err := Hash(value); got != "6426deb0bfe3cd7f9523c31b123743aad6dd70efb82163f89624a14602850fdc" {
		t.Errorf("hash %s, %v", got, err)
	}
}

func TestOnlyADocumentHasBareWordsAndSurrogates(t *testing.T) {
	for _, own := range []any{[]any{math.Inf(-1)}, map[string]any{"x": math.NaN()}, json.RawMessage("1e999")} {
		if got, err := Canonical(own); err == nil {
			t.Errorf("wrote %s", got)
		}
	}
	if got, _ := Canonical("\xed\xa0\x80"); string(got) != `"\ufffd\ufffd\ufffd"` {
		t.Errorf("bytes that are not UTF-8 became %s", got)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for document, want := range map[string]string{
		"":                          "line 1: expected a value, but the document ends",
		"[1,\n2,\n]":                `line 3: expected a value, not "]"`,
		"{\"a\":1,\n}":              "line 2: expected a key",
		"{\"a\":1,\n\"\\u0061\":2}": `line 2: the key "a" is repeated`,
		`{"a" 1}`:                   "expected ':'",
		`{"a":1 "b":2}`:             "expected ',' or '}'",
		"[01]":                      "expected ',' or ']'",
		"{}\n{}":                    "line 2: expected the end",
		"1\x00":                     `not "\x00"`,
		"1.":                        "expected a digit",
		"1e+":                       "expected a digit",
		"-NaN":                      "expected a value",
		"\"a\nb\"":                  "line 1: expected a closing quote",
		`"\x"`:                      "expected an escape",
		`"\u+123"`:                  "expected an escape",
		`"\`:                        "the document ends",
		"\"\xed\xa0\x80\xff\"":      "not UTF-8",
		strings.Repeat("1", 641):    "longer than 640",
		strings.Repeat("[", 201):    "nested more than 200",
	} {
		if _, err := Decode([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", document, err, want)
		}
	}
	if _, err := Decode([]byte(strings.Repeat("[", MaxNesting) + strings.Repeat("]", MaxNesting))); err != nil {
		t.Error(err)
	}
}

func TestDocumentsAreRewrittenAsPythonDoes(t *testing.T) {
	const script = `
import json, sys
for text in sys.stdin.buffer.read().decode().split("\0"):
    value = json.loads(text)
    for form in ({"separators": (",", ":")}, {"indent": 2}):
        sys.stdout.buffer.write(json.dumps(value, sort_keys=True, **form).encode() + b"\0")
`
	random := randomText{rand.New(rand.NewPCG(3, 4))}
	documents := make([]string, 5000)
	for i := range documents {
		documents[i] = random.value(4)
	}
	python := exec.Command(testenv.Program(t, "python3"), "-c", script)
	python.Stdin = strings.NewReader(strings.Join(documents, "\x00"))
	output, err := python.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output[max(0, len(output)-500):])
	}
	theirs := strings.Split(string(output), "\x00")
	for i, document := range documents {
		for j, write := range []func(any) ([]byte, error){Canonical, Indented} {
			if ours, err := rewrite(document, write); ours != theirs[2*i+j] {
				t.Fatalf("%s\nours:   %s (%v)\nPython: %s", document, ours, err, theirs[2*i+j])
			}
		}
	}
}

// A randomText spells documents itself, so as to reach forms that no writer chooses.
type randomText struct{ *rand.Rand }

func (r randomText) oneOf(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r randomText) value(depth int) string {
	space := r.oneOf("", "", " ", "\n\t", "\r\n")
	var items []string
	switch kind := r.IntN(6); {
	case kind == 0:
		return r.oneOf("null", "true", "false", "NaN", "Infinity", "-Infinity", "-0", "-0.0", "0e0", "5e-324", "9999999999999999.0", strings.Repeat("9", 309)+".0")
	case kind == 1:
		return space + r.quoted("")
	case kind == 2 || depth == 0:
		return r.number() + space
	case kind == 3:
		for range r.IntN(5) {
			items = append(items, r.value(depth-1))
		}
		return "[" + space + strings.Join(items, ",") + "]"
	}
	for i := range r.IntN(6) {
		items = append(items, r.quoted(strconv.Itoa(i))+space+":"+r.value(depth-1))
	}
	return "{" + strings.Join(items, ","+space) + space + "}"
}

func (r randomText) number() string {
	digits := func() string { return strconv.FormatUint(r.Uint64()>>r.IntN(64), 10) }
	anyFloat := math.Float64frombits(r.Uint64N(math.Float64bits(math.Inf(1))))
	whole := r.oneOf("0", digits(), "1"+digits()+digits())
	fraction := r.oneOf("", "."+strings.Repeat("0", r.IntN(6))+digits())
	exponent := r.oneOf("", "", r.oneOf("e", "E+", "e-0")+strconv.Itoa(r.IntN(400)>>r.IntN(6)))
	return r.oneOf("", "-") + r.oneOf(whole+fraction+exponent, whole+fraction, fmt.Sprint(anyFloat))
}

func (r randomText) quoted(ending string) string {
	var s string
	for range r.IntN(4) {
		s += r.oneOf(
			r.oneOf(`\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`, "<", "/", "\x7f", "\ufffd"),
			fmt.Sprintf(`\u%04x`, r.IntN(0x10000)>>r.IntN(12)),
			fmt.Sprintf(`\u%04X`, 0xD800+r.IntN(0x800)),
			string('a'+r.Int32N(0x10FF00)>>r.IntN(16)),
		)
	}
	return `"` + s + ending + `"`
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{vector, `["\ud800\ud83d\ude80\udc00", -1e999, NaN]`, `{"a":{"a":[-0,0.5E+3,"\/"]}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		value, err := Decode(document)
		if err != nil {
			isOwnRule := func(rule string) bool { return strings.Contains(err.Error(), rule) }
			if json.Valid(document) && !isOwnRule("repeated") && !isOwnRule("nested") && !isOwnRule("longer") && !isOwnRule("UTF-8") {
				t.Fatalf("refused JSON: %v", err)
			}
			return
		}
		once, err := Canonical(value)
		if twice, again := rewrite(string(once), Canonical); err != nil || twice != string(once) {
			t.Fatalf("%s (%v) became %s (%v)", once, err, twice, again)
		}
		if bytes.Contains(once, []byte("Infinity")) || bytes.Contains(once, []byte("NaN")) || bytes.Contains(once, []byte(`\ud`)) {
			return
		}
		var standard any
		decoder := json.NewDecoder(bytes.NewReader(document))
		decoder.UseNumber()
		if err := decoder.Decode(&standard); err != nil || !json.Valid(document) || !reflect.DeepEqual(value, standard) {
			t.Fatalf("read %#v, and encoding/json %#v (%v)", value, standard, err)
		}
	})
}

// BenchmarkReadAndHash compares the readers on a document of about 10 kB.
func BenchmarkReadAndHash(b *testing.B) {
	rows := make([]any, 56)
	for i := range rows {
		rows[i] = map[string]any{"task_id": "data.margin_hotspots", "seed": i, "passed": true, "overall": 0.9125, "scores": map[string]any{"success": 1.0, "efficiency": 0.8731}}
	}
	document, _ := Indented(rows)
	for name, read := range map[string]func([]byte) (any, error){
		"Decode":        Decode,
		"encoding/json": func(data []byte) (v any, err error) { err = json.Unmarshal(data, &v); return v, err },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(document)))
			for b.Loop() {
				value, _ := read(document)
				if _, err := Hash(value); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
