package boundary

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A numberForm spells a number, and so decides which numbers are equal.
type numberForm func(value) string

// asFloat rounds to a float64, as the reference does.
func asFloat(v value) string {
	f := v.float()
	if math.IsInf(f, 0) {
		return "null"
	}
	return formatFloat(f)
}

// asDecimal has one spelling for each exact value.
func asDecimal(v value) string {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(v.text()), "e")
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	sign := mantissa[:len(mantissa)-len(unsigned)]
	// Arithmetic on an endless exponent would take quadratic time. Left as written, it errs towards drift.
	const longestExponent = 1000
	if len(exponent) > longestExponent {
		return v.text()
	}
	power, _ := new(big.Int).SetString(cmp.Or(exponent, "0"), 10)
	power.Add(power, big.NewInt(int64(len(whole)-len(digits))))
	return sign + strings.TrimLeft(digits, "0") + "e" + power.String()
}

// equal reports whether a and b differ only in spelling.
func equal(a, b value, form numberForm) bool {
	return identical(a, b) || a != nil && b != nil && bytes.Equal(appendValue(nil, a, form), appendValue(nil, b, form))
}

// appendValue writes compact JSON with sorted keys.
func appendValue(b []byte, v value, form numberForm) []byte {
	switch v.kind() {
	case kindString:
		return appendString(b, v.text())
	case kindNumber:
		return append(b, form(v)...)
	case kindObject:
		return appendObject(b, v, everyKey, form)
	case kindArray:
		b = append(b, '[')
		start := len(b)
		for element := range v.children() {
			if len(b) > start {
				b = append(b, ',')
			}
			b = appendValue(b, element, form)
		}
		return append(b, ']')
	}
	return append(b, v.text()...)
}

func everyKey(string) bool { return true }

// appendObject writes the members to keep. An absent object has none.
func appendObject(b []byte, object value, keep func(key string) bool, form numberForm) []byte {
	var few [12]value
	b = append(b, '{')
	for i, member := range sortedMembers(few[:0], object, keep) {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(append(appendString(b, member.key()), ':'), member, form)
	}
	return append(b, '}')
}

// sortedMembers collects the members to keep, in the memory of spare.
func sortedMembers(spare []value, object value, keep func(key string) bool) []value {
	for member := range object.children() {
		if keep(member.key()) {
			spare = append(spare, member)
		}
	}
	slices.SortFunc(spare, func(a, b value) int { return compareKeys(a.key(), b.key()) })
	return spare
}

// compareKeys orders keys as a sorted JavaScript object does: array indices
// first, and the rest by UTF-16 code unit.
func compareKeys(a, b string) int {
	if order := cmp.Compare(arrayIndex(a), arrayIndex(b)); order != 0 {
		return order
	}
	for a != "" && b != "" {
		if a[0] != b[0] && a[0]|b[0] < utf8.RuneSelf {
			return cmp.Compare(a[0], b[0])
		}
		x, xSize := firstCodePoint(a)
		y, ySize := firstCodePoint(b)
		if x != y {
			return cmp.Or(cmp.Compare(firstCodeUnit(x), firstCodeUnit(y)), compareAfterUnit(x, a[xSize:], y, b[ySize:]))
		}
		a, b = a[xSize:], b[ySize:]
	}
	return cmp.Compare(len(a), len(b))
}

const firstPaired = 0x10000

func firstCodeUnit(r rune) rune {
	if r < firstPaired {
		return r
	}
	return 0xD800 + (r-firstPaired)>>10
}

// compareAfterUnit orders two code points with the same high surrogate, of which one may be lone.
func compareAfterUnit(x rune, afterX string, y rune, afterY string) int {
	second := func(r rune, after string) rune {
		if r >= firstPaired {
			return 0xDC00 + r&0x3FF
		}
		if after == "" {
			return -1
		}
		next, _ := firstCodePoint(after)
		return firstCodeUnit(next)
	}
	return cmp.Compare(second(x, afterX), second(y, afterY))
}

// arrayIndex returns a number past every index for a key that is none.
func arrayIndex(key string) uint64 {
	if key == "" || !isDigit(key[0]) || key[0] == '0' && len(key) > 1 {
		return math.MaxUint32
	}
	index, err := strconv.ParseUint(key, 10, 32)
	if err != nil {
		return math.MaxUint32
	}
	return index
}
