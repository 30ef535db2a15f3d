package install

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Shorter words are no tokens, and redacting them would spoil the evidence.
const (
	minNamedToken = 8
	minBareToken  = 20
)

func isBlank(content []byte) bool { return len(bytes.TrimSpace(content)) == 0 }

// canReplace reports whether next is a whole successor of the good file old.
// JSON shows that it is whole. Anything else must be atRest, and not look cut short.
func canReplace(old, next []byte, atRest bool) bool {
	switch {
	case isBlank(next), len(tokensIn(old)) > 0 && len(tokensIn(next)) == 0:
		return false
	case json.Valid(old):
		return json.Valid(next)
	}
	newline := []byte("\n")
	lostEnd := bytes.HasPrefix(old, next) || bytes.HasSuffix(old, newline) && !bytes.HasSuffix(next, newline)
	return atRest && !lostEnd
}

// tokensIn returns the values in a credential file that may be secret.
func tokensIn(content []byte) []string {
	var document any
	if json.Unmarshal(content, &document) == nil {
		return tokensBelow("", document)
	}
	words := strings.FieldsFunc(string(content), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`"'=:,`, r)
	})
	return slices.DeleteFunc(words, func(word string) bool { return !isToken("", word) })
}

func tokensBelow(name string, value any) (tokens []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			tokens = append(tokens, tokensBelow(key, member)...)
		}
	case []any:
		for _, item := range value {
			tokens = append(tokens, tokensBelow(name, item)...)
		}
	case string:
		if isToken(name, value) {
			tokens = append(tokens, value)
		}
	}
	return tokens
}

func isToken(name, value string) bool {
	_, notTime := time.Parse(time.RFC3339, value)
	if notTime == nil || strings.Contains(value, "://") || strings.ContainsFunc(value, unicode.IsSpace) {
		return false
	}
	name = strings.ToLower(name)
	named := slices.ContainsFunc([]string{"token", "key", "secret", "password", "access", "refresh"},
		func(part string) bool { return strings.Contains(name, part) })
	return len(value) >= minBareToken || named && len(value) >= minNamedToken
}
