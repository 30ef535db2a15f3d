package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert makes s safe for a terminal. Control characters other than newline and
// tab, marks that reorder text, and bytes that are not UTF-8 are spelt out.
func Inert(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Line makes s one inert line of at most limit characters.
func Line(s string, limit int) string {
	return Clip(Inert(strings.Join(strings.Fields(Clip(s, 4*limit)), " ")), limit)
}

// Gist is Line for a text whose end matters most, such as an error that quotes a log.
func Gist(s string, limit int) string {
	line := []rune(Line(s, len(s)+limit))
	if len(line) <= limit {
		return string(line)
	}
	head := limit / 4
	return string(line[:head]) + "…" + string(line[len(line)-(limit-head-1):])
}

// Clip shortens s to at most limit characters, the last being an ellipsis.
func Clip(s string, limit int) string {
	count, cut := 0, 0
	for i := range s {
		if count == limit {
			return s[:cut] + "…"
		}
		count, cut = count+1, i
	}
	return s
}

// Count returns "1 file" or "2 files", for a noun whose plural adds an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
