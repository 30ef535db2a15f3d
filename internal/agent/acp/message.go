package acp

import (
	"bytes"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"
)

// maxPrefixBraces bounds the search for a message behind a shell's prompt.
const maxPrefixBraces = 8

// A message is a JSON-RPC request, notification or, without a Method, reply.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// parseMessage tells a message from the banners and JSON logs around it.
func parseMessage(line []byte) (m message, ok bool) {
	if json.Unmarshal(line, &m) != nil || m.Version != "2.0" {
		return m, false
	}
	if absent(m.ID) {
		m.ID = nil
	}
	if m.Method != "" {
		return m, true
	}
	// Some encoders write the member that does not apply as null.
	if absent(m.Error) {
		m.Error = nil
	} else if absent(m.Result) {
		m.Result = nil
	}
	return m, m.ID != nil && (m.Result == nil) != (m.Error == nil)
}

// findMessage is parseMessage for a line that may begin with something else.
func findMessage(line []byte) (m message, start int, ok bool) {
	for range maxPrefixBraces {
		skipped := bytes.IndexByte(line[start:], '{')
		if skipped < 0 {
			break
		}
		start += skipped
		if m, ok = parseMessage(line[start:]); ok {
			return m, start, true
		}
		start++
	}
	return message{}, 0, false
}

func absent(value json.RawMessage) bool { return value == nil || string(value) == "null" }

// decodeLoosely leaves unset each field that has the wrong type. The SDK's own
// types refuse the whole of a value that strays from the schema, as agents do.
func decodeLoosely[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// encode returns v as one line of JSON. Escapes are as few as can be, since
// they would hide a secret from redaction.
func encode(v any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // Only plain values and valid JSON get here.
	return line.Bytes()
}

// wellFormedError gives an error of any shape the one that the SDK can read.
func wellFormedError(raw json.RawMessage) json.RawMessage {
	failure := decodeLoosely[sdk.RequestError](raw)
	if failure.Message == "" {
		failure.Message = string(raw)
	}
	return encode(failure)
}
