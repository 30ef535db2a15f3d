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
	if isAsPythonWrites(literal) {
		return append(out, literal...), nil
	}
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return out, err
	}
	return appendFloat(out, f)
}

// isAsPythonWrites knows integers, and the plain decimals that a float64 holds exactly enough to give back.
func isAsPythonWrites(literal string) bool {
	const exactDigits = 15
	if strings.IndexByte(literal, 'e') >= 0 || strings.IndexByte(literal, 'E') >= 0 {
		return false
	}
	_, fraction, isFloat := strings.Cut(literal, ".")
	return !isFloat || len(literal) <= exactDigits+1 && !strings.HasPrefix(fraction, "0000") && (fraction == "0" || !strings.HasSuffix(fraction, "0"))
}
