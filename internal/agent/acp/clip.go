package acp

import (
	"bytes"
	"encoding/json"
	"strings"
)

// longestSecret is how far back clip looks for the start of a word.
const longestSecret = 4 << 10

// clip shortens s to about limit bytes, and marks the cut. It cuts between
// words, since redaction would not know the first half of a secret.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	kept := s[:limit]
	if end := strings.LastIndexAny(kept, " \t\n\"") + 1; limit-end <= longestSecret {
		kept = kept[:end]
	}
	return strings.ToValidUTF8(kept, "") + "…"
}

// boundedValue decodes JSON of up to limit bytes, and clips longer JSON as text.
func boundedValue(raw json.RawMessage, limit int) (value any) {
	if len(raw) > limit {
		return clip(string(raw[:limit+1]), limit)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // What is absent is nil.
	return value
}
