package gateway

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"agentbench/internal/gateway/stream"
)

const (
	// shortestKey spares placeholders such as EMPTY, whose removal would spoil replies.
	shortestKey = 8
	// telltale is the length at which a piece of a key is no coincidence.
	telltale = 12
	// shownEnd is how much of a key's end providers show.
	shownEnd = 4
)

// keyWord matches what could be a key, masked or not.
var keyWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\w*•…+/=-]+(?:\.+[\w*•…+/=-]+)*(?:\.{2,})?`)
})

func (a account) marker() string { return "[REDACTED:" + a.keyVariable + "]" }

// scrub removes the key from a reply. An error, which is where providers echo
// it, loses masked keys and pieces too; an answer is not touched on a guess.
func (a account) scrub(reply []byte, failed bool) []byte {
	if len(a.key) < shortestKey {
		return reply
	}
	if bytes.Contains(reply, []byte(a.key)) {
		reply = bytes.ReplaceAll(reply, []byte(a.key), []byte(a.marker()))
	}
	if !failed && !holdsError(reply) {
		return reply
	}
	if tree, ok := decodeTree(reply); ok {
		return stream.Encode(mapStrings(tree, a.scrubText))
	}
	return []byte(a.scrubText(string(reply)))
}

func holdsError(reply []byte) bool {
	if !bytes.Contains(reply, []byte(`"error"`)) {
		return false
	}
	fields := stream.Parse(reply)
	return fields.Has("error") || fields.Text("type") == "error" || fields.Object("response").Has("error")
}

func (a account) scrubEvent(event []byte) []byte {
	if bytes.Contains(event, []byte(`"error"`)) {
		if data := stream.Data(event); holdsError(data) && bytes.Contains(event, data) {
			event = bytes.Replace(event, data, a.scrub(data, true), 1)
		}
	}
	return a.scrub(event, false)
}

func (a account) scrubText(message string) string {
	if len(a.key) < shortestKey {
		return message
	}
	return keyWord().ReplaceAllStringFunc(strings.ReplaceAll(message, a.key, a.marker()), func(word string) string {
		if a.betrayedBy(word) {
			return a.marker()
		}
		return word
	})
}

func (a account) betrayedBy(word string) bool {
	start, end := a.key[:shownEnd], a.key[len(a.key)-shownEnd:]
	masked := strings.ContainsAny(word, "*•…") || strings.Contains(word, "..") || strings.Contains(strings.ToLower(word), "xxx")
	if word == end || masked && (strings.Contains(word, start) || strings.Contains(word, end)) {
		return true
	}
	for i := 0; i+telltale <= len(a.key); i++ {
		if strings.Contains(word, a.key[i:i+telltale]) {
			return true
		}
	}
	return false
}
