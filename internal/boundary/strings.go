package boundary

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The characters that JSON escapes with one letter, and those letters.
const (
	escapedCharacters = "\"\\\b\f\n\r\t/"
	escapeLetters     = `"\bfnrt/`
)

// plainLength counts the leading bytes that are ASCII and need no escape.
// Most of a record is such text, so it tests eight bytes at a time.
func plainLength(s string) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(s); i += 8 {
		w := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		// A borrow can mark a later byte wrongly, but never the first.
		if marks := (w | (w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) & highBits; marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] < utf8.RuneSelf && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// quoted reads a string. It copies only one that has an escape or invalid UTF-8.
func (p *parser) quoted() (text string, found flaws, err error) {
	p.at++
	var decoded []byte
	for pending := p.at; ; {
		p.at += plainLength(p.src[p.at:])
		end := p.at
		switch {
		case p.accept('"'):
			if decoded == nil {
				return p.src[pending:end], 0, nil
			}
			return string(append(decoded, p.src[pending:end]...)), found, nil
		case p.accept('\\'):
			r, err := p.escape()
			if err != nil {
				return "", 0, err
			}
			if utf16.IsSurrogate(r) {
				found |= loneSurrogate
			}
			decoded, pending = appendCodePoint(append(decoded, p.src[pending:end]...), r), p.at
		case p.at == len(p.src) || p.src[p.at] < ' ':
			return "", 0, p.expected(`a closing '"'`)
		case !p.character():
			found |= invalidUTF8
			decoded, pending = utf8.AppendRune(append(decoded, p.src[pending:end]...), utf8.RuneError), p.at
		}
	}
}

// character skips one character and reports whether it is UTF-8. As in Node,
// the start of a sequence that is cut short counts as one.
func (p *parser) character() bool {
	rest := p.src[p.at:]
	if _, size := utf8.DecodeRuneInString(rest); size > 1 {
		p.at += size
		return true
	}
	size := 1
	for size < len(rest) && !utf8.FullRuneInString(rest[:size+1]) {
		size++
	}
	p.at += size
	return false
}

// escape reads what follows a backslash.
func (p *parser) escape() (rune, error) {
	rest := p.src[p.at:]
	if rest != "" {
		if i := strings.IndexByte(escapeLetters, rest[0]); i >= 0 {
			p.at++
			return rune(escapedCharacters[i]), nil
		}
	}
	const unitLength = len("u0000")
	first, ok := codeUnit(rest, "u")
	if !ok {
		return 0, p.expected(`an escape such as \\ or \u00e9`)
	}
	p.at += unitLength
	if second, ok := codeUnit(rest[unitLength:], `\u`); ok {
		if r := utf16.DecodeRune(first, second); r != utf8.RuneError {
			p.at += 1 + unitLength
			return r, nil
		}
	}
	return first, nil
}

// codeUnit reads the four hex digits after a prefix.
func codeUnit(s, prefix string) (rune, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < 4 {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[:4], 16, 16)
	return rune(unit), err == nil
}

// appendCodePoint is utf8.AppendRune, but keeps a surrogate.
func appendCodePoint(b []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(b, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(b, r)
}

// firstCodePoint undoes appendCodePoint.
func firstCodePoint(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xED && s[1] >= 0xA0 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

// appendString quotes s as JavaScript's JSON.stringify does.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for {
		plain := plainLength(s)
		b, s = append(b, s[:plain]...), s[plain:]
		if s == "" {
			return append(b, '"')
		}
		r, size := firstCodePoint(s)
		switch i := strings.IndexByte(escapedCharacters, s[0]); {
		case i >= 0:
			b = append(b, '\\', escapeLetters[i])
		case r < ' ' || utf16.IsSurrogate(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, s[:size]...)
		}
		s = s[size:]
	}
}
