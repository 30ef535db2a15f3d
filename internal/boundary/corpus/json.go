package corpus

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// An object is a JSON object that keeps its order and may repeat a key, which
// no encoder allows. Its methods never change it, so two sides can share one.
type object []member

// A member's value is a string, bool, literal, []string, object or styled.
type member struct {
	key   string
	value any
}

// A literal is JSON text that is written as it stands.
type literal string

// A styled object is written in a style of its own.
type styled struct {
	object
	style
}

// index finds the last member with the key, which is the one that lax readers keep.
func (o object) index(key string) int {
	for i, m := range slices.Backward(o) {
		if m.key == key {
			return i
		}
	}
	return -1
}

func (o object) get(key string) any {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) text(key string) string {
	s, _ := o.get(key).(string)
	return s
}

func (o object) child(key string) object {
	child, _ := o.get(key).(object)
	return child
}

func (o object) with(key string, value any) object {
	i := o.index(key)
	if i < 0 {
		return append(slices.Clip(o), member{key, value})
	}
	o = slices.Clone(o)
	o[i].value = value
	return o
}

func (o object) without(keys ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(keys, m.key) })
}

// A style is one way to spell the same JSON value.
type style struct{ sorted, spaced, escaped bool }

func (s style) append(b []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return s.appendString(b, v)
	case bool:
		return strconv.AppendBool(b, v)
	case literal:
		return append(b, v...)
	case []string:
		return s.appendList(b, v)
	case object:
		return s.appendObject(b, v)
	case styled:
		return v.appendObject(b, v.object)
	}
	panic(fmt.Sprintf("corpus: no JSON for a %T", value))
}

func (s style) appendList(b []byte, list []string) []byte {
	b = append(b, '[')
	for i, entry := range list {
		if i > 0 {
			b = s.appendMark(b, ',')
		}
		b = s.appendString(b, entry)
	}
	return append(b, ']')
}

func (s style) appendObject(b []byte, o object) []byte {
	if s.sorted {
		o = slices.Clone(o)
		slices.SortStableFunc(o, func(x, y member) int { return strings.Compare(x.key, y.key) })
	}
	b = append(b, '{')
	for i, m := range o {
		if i > 0 {
			b = s.appendMark(b, ',')
		}
		b = s.append(s.appendMark(s.appendString(b, m.key), ':'), m.value)
	}
	return append(b, '}')
}

func (s style) appendMark(b []byte, mark byte) []byte {
	if s.spaced {
		return append(b, mark, ' ')
	}
	return append(b, mark)
}

func (s style) appendString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"', r == '\\', r == '/' && s.escaped:
			b = append(b, '\\', byte(r))
		case r < ' ', r > unicode.MaxASCII && s.escaped:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}
