package jsonfmt

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// appendFloat writes f as Python's repr does. Python would write NaN and the
// infinities as bare words, which no other JSON reader takes.
func appendFloat(out []byte, f float64) ([]byte, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return out, fmt.Errorf("%v cannot be written as JSON", f)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(out, f, 'e', -1, 64), nil
	}
	start := len(out)
	out = strconv.AppendFloat(out, f, 'f', -1, 64)
	if !bytes.ContainsRune(out[start:], '.') {
		out = append(out, ".0"...)
	}
	return out, nil
}

// appendNumber keeps an integer literal an integer, however long, and the bare
// words that Decode takes as they are.
func appendNumber(out []byte, literal string) ([]byte, error) {
	if literal == "-0" || literal == "" {
		return append(out, '0'), nil
	}
	if !strings.ContainsAny(literal, ".eE") {
		return append(out, literal...), nil
	}
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return out, err
	}
	return appendFloat(out, f)
}
