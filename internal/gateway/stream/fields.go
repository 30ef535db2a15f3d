package stream

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Fields are a JSON object whose values stay as they were written, since the
// order of a schema or of a tool's arguments can change what happens next.
// Reading a field that is absent, or of another type, gives the zero value.
type Fields map[string]json.RawMessage

// Parse returns nil unless data is a JSON object. Of a name given twice, it keeps the last.
// It stands before the first byte of every reply, and encoding/json is several times slower.
func Parse(data []byte) Fields {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	fields := Fields{}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if token.Kind() == '}' {
			break
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		fields[name] = bytes.Clone(value)
	}
	if len(bytes.Trim(data[decoder.InputOffset():], " \t\r\n")) > 0 {
		return nil
	}
	return fields
}

// Join writes the fields without reading their values again, so line breaks stay.
func (f Fields) Join() []byte {
	parts := [][]byte{[]byte("{")}
	for i, name := range slices.Sorted(maps.Keys(f)) {
		if i > 0 {
			parts = append(parts, []byte(","))
		}
		parts = append(parts, Encode(name), []byte(":"), f[name])
	}
	return bytes.Join(append(parts, []byte("}")), nil)
}

func decode[T any](data []byte) T {
	var value, zero T
	if json.Unmarshal(data, &value) != nil {
		return zero
	}
	return value
}

// Encode writes one line of JSON, leaving <, > and & as they are.
func Encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return json.RawMessage("null")
	}
	return bytes.TrimSpace(out.Bytes())
}

// Has reports whether a field is there and not null.
func (f Fields) Has(name string) bool { return f[name] != nil && string(f[name]) != "null" }

// Text reads a string.
func (f Fields) Text(name string) string { return decode[string](f[name]) }

// Count reads a whole number, kept within bounds that no sum overflows.
func (f Fields) Count(name string) int64 {
	return int64(min(max(decode[float64](f[name]), 0), 1e12))
}

// Object reads an object.
func (f Fields) Object(name string) Fields { return Parse(f[name]) }

// List reads an array of objects.
func (f Fields) List(name string) []Fields { return decode[[]Fields](f[name]) }

// With returns a copy that has one more field.
func (f Fields) With(name string, value any) Fields {
	more := make(Fields, len(f)+1)
	maps.Copy(more, f)
	more[name] = Encode(value)
	return more
}

// Without returns a copy that lacks some fields.
func (f Fields) Without(names ...string) Fields {
	less := maps.Clone(f)
	for _, name := range names {
		delete(less, name)
	}
	return less
}

// overlay takes the fields of newer that are not null.
func (f Fields) overlay(newer Fields) {
	for name, value := range newer {
		if newer.Has(name) {
			f[name] = value
		}
	}
}

func typed(kind string) Fields { return Fields{}.With("type", kind) }

// none is an empty array, where nil would be written as null.
func none() []Fields { return []Fields{} }
