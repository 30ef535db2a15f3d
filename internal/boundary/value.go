package boundary

import "iter"

type kind uint8

const (
	kindAbsent kind = iota
	kindNull
	kindBool
	kindNumber
	kindString
	kindArray
	kindObject
)

// flaws are what makes valid JSON mean different things to different readers.
type flaws uint8

const (
	duplicateKey flaws = 1 << iota
	invalidUTF8
	loneSurrogate
)

// A node is one JSON value without its children. Its strings are UTF-8, but
// for a lone surrogate, which takes the three bytes that its number would.
type node struct {
	key string
	// text is a string's content, and the source of anything else.
	text string
	// size counts the node and all below it, and flaws covers the same.
	size  int32
	flaws flaws
	kind  kind
	// hidden marks a member whose key comes again later.
	hidden bool
}

// A value is a node followed by all below it, in source order, so that a whole
// document takes one allocation. An absent value is nil.
type value []node

func (v value) kind() kind {
	if v == nil {
		return kindAbsent
	}
	return v[0].kind
}

func (v value) key() string { return v[0].key }

func (v value) text() string {
	if v == nil {
		return ""
	}
	return v[0].text
}

// children yields an array's elements, or the members of an object that are not hidden.
func (v value) children() iter.Seq[value] {
	return func(yield func(value) bool) {
		for i := 1; i < len(v); i += int(v[i].size) {
			if !v[i].hidden && !yield(v[i:i+int(v[i].size)]) {
				return
			}
		}
	}
}

// get returns nil unless v is an object with that key.
func (v value) get(key string) value {
	if v.kind() == kindObject {
		// This is the hottest loop, so it does without children.
		for i := 1; i < len(v); i += int(v[i].size) {
			if n := &v[i]; n.key == key && !n.hidden {
				return v[i : i+int(n.size)]
			}
		}
	}
	return nil
}

// only returns v if it is of kind k, and otherwise nil.
func (v value) only(k kind) value {
	if v.kind() != k {
		return nil
	}
	return v
}

func (v value) hasChildren() bool { return len(v) > 1 }

// source returns v as JSON, or nothing if it is absent.
func (v value) source() string {
	if v.kind() == kindString {
		return string(appendString(nil, v.text()))
	}
	return v.text()
}

// identical is a quick test that two values are equal. It misses respellings.
func identical(a, b value) bool {
	// What compose made has no source to compare.
	sourceless := a.text() == "" && (a.hasChildren() || b.hasChildren())
	return a.kind() == b.kind() && a.text() == b.text() && !sourceless
}
