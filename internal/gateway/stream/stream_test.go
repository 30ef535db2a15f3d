package stream

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func assemble(format Format, source io.Reader) *Assembler {
	a, events := NewAssembler(format), bufio.NewScanner(source)
	events.Buffer(nil, 1<<20)
	events.Split(Splitter())
	for events.Scan() {
		a.Add(Data(events.Bytes()))
	}
	return a
}

func sse(events ...string) string {
	return ": comment\r\n\r\ndata:" + strings.Join(events, "\r\n\r\nevent: x\ndata: ")
}

var samples = []struct {
	format        Format
	events, whole string
}{
	{
		Chat{},
		sse(`{"id":"c","choices":[{"index":0,"delta":{"role":"assistant","reasoning_content":"h"}}],"usage":null}`,
			`{"choices":[{"index":0,"delta":{"role":"assistant","reasoning_content":"m","tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{"}},{"index":1,"id":"b","function":{"name":"g"}}]}}]}`,
			`{"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"","function":{"name":"","arguments":"}"}},{"index":1,"id":"c","function":{"name":"h"}}]},"finish_reason":"tool_calls"}]}`,
			`{"choices":[],`+"\ndata: "+`"usage":{"prompt_tokens":1}}`),
		`{"id":"c","object":"chat.completion","usage":{"prompt_tokens":1},"choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","reasoning_content":"hm",
		"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}},{"id":"b","function":{"name":"g"}},{"id":"c","function":{"name":"h"}}]}}]}`,
	},
	{
		Messages{},
		sse(`{"type":"message_start","message":{"id":"m","usage":{"input_tokens":5,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"hm"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","input":{}}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"z\":1,"}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"\"a\":2}"}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":9}}`, `{"type":"message_stop"}`),
		`{"id":"m","stop_reason":"tool_use","usage":{"input_tokens":5,"output_tokens":9},
		"content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"tool_use","input":{"z":1,"a":2}}]}`,
	},
	{
		Responses{},
		sse(`{"type":"response.output_item.done","item":{"type":"reasoning","summary":[{"text":"hm"}]}}`,
			`{"type":"response.incomplete","response":{"status":"incomplete","output":[],"usage":{"input_tokens":1}}}`),
		`{"status":"incomplete","usage":{"input_tokens":1},"output":[{"type":"reasoning","summary":[{"text":"hm"}]}]}`,
	},
	{
		Gemini{},
		sse(`{"candidates":[{"content":{"parts":[{"text":"hm","thought":true}]}}],"usageMetadata":{"promptTokenCount":1}}`,
			`{"candidates":[{"index":0,"content":{"parts":[{"functionCall":{"args":{"z":1,"a":2}}}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":2}}`),
		`{"usageMetadata":{"promptTokenCount":2},"candidates":[{"index":0,"finishReason":"STOP",
		"content":{"role":"model","parts":[{"text":"hm","thought":true},{"functionCall":{"args":{"z":1,"a":2}}}]}}]}`,
	},
}

func TestAssembleAndSplitAgain(t *testing.T) {
	for _, s := range samples {
		first := assemble(s.format, iotest.OneByteReader(strings.NewReader(s.events)))
		var again bytes.Buffer
		Write(&again, s.format, first.Whole())
		for _, a := range []*Assembler{first, assemble(s.format, &again)} {
			got := Encode(a.Whole())
			if !a.Done() || !reflect.DeepEqual(decode[any](got), decode[any]([]byte(s.whole))) || bytes.Contains(got, []byte(`"a":2,"z":1`)) {
				t.Errorf("%T: done %v, got %s\nwant %s", s.format, a.Done(), got, s.whole)
			}
		}
	}
}

func TestALongStreamKeepsItsUsageAndNoMoreThanTheBound(t *testing.T) {
	a := NewAssembler(Chat{})
	chunk := []byte(`{"choices":[{"index":0,"delta":{"content":"` + strings.Repeat("x", maxKept/4) + `"}}]}`)
	for range 6 {
		a.Add(chunk)
	}
	a.Add([]byte(`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}`))
	if whole := a.Whole(); !a.Truncated() || !a.Done() || !whole.Has("usage") || len(whole["choices"]) > maxKept {
		t.Errorf("truncated %v, done %v, kept %d bytes", a.Truncated(), a.Done(), len(whole["choices"]))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(` {"a":1,"\u0061":[{"b":"\ud800"}] } `)
	f.Add(`{"a":1}{}`)
	f.Fuzz(func(t *testing.T, data string) {
		got, want := Parse([]byte(data)), decode[Fields]([]byte(data))
		if !reflect.DeepEqual(got, want) || got != nil && !reflect.DeepEqual(Parse(got.Join()), want) {
			t.Errorf("got %q, but encoding/json reads %q", got, want)
		}
	})
}

func FuzzStream(f *testing.F) {
	for _, s := range samples {
		f.Add(s.events)
	}
	f.Fuzz(func(t *testing.T, events string) {
		for _, s := range samples {
			whole := assemble(s.format, strings.NewReader(events)).Whole()
			if _, err := json.Marshal(whole); err != nil {
				t.Errorf("%T: %v", s.format, err)
			}
			Write(io.Discard, s.format, whole)
		}
	})
}
