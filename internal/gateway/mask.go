package gateway

import (
	"regexp"
	"strings"
	"sync"

	"agentbench/internal/gateway/stream"
)

// A mask is text that changes from run to run though the request means the same.
type mask struct {
	name    string
	pattern *regexp.Regexp
	// place marks an address, which a replayed answer must give as it is today.
	place bool
}

// masks are listed in docs/models.md.
var masks = sync.OnceValue(func() []mask {
	const (
		weekday = `(?:(?:Mon|Tues?|Wed|Wednes|Thu|Thurs|Fri|Sat|Satur|Sun)(?:day)?,? )?`
		month   = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?|Oct(?:ober)?|Nov|Dec|(?:Sept|Nov|Dec)ember)`
		clock   = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?`
	)
	return []mask{
		{"secret", regexp.MustCompile(`\[REDACTED:[^\]\s]*\]`), false},
		{"port", regexp.MustCompile(`(?:127\.0\.0\.1|localhost|\[::1\]):\d+`), true},
		{"temp", regexp.MustCompile(`(?:/private)?(?:/var/folders/[\w+-]+/[\w+-]+/T|/tmp)/[\w-]+(?:\.[\w-]+)*`), true},
		{"id", regexp.MustCompile(`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\bses_\w{20,}`), true},
		{"date", regexp.MustCompile(`\b(?:\d{4}-\d\d-\d\d(?:T` + clock + `)?|\d\d?/\d\d?/\d{4}|` +
			weekday + `(?:` + month + ` +\d\d?\b(?:,? \d{4})?|\d\d? ` + month + ` \d{4}|` + month + ` \d{4}))`), false},
		{"time", regexp.MustCompile(`\b` + clock), false},
		{"process", regexp.MustCompile(`(?:PGID|PIDs?|Chunk ID|Wall time|duration_seconds"|cch)[:=] ?[0-9a-f.]+`), false},
	}
})

// A fingerprint is a request with all that is volatile masked.
type fingerprint struct {
	text string
	// hidden are the masked values, and places those of them that are addresses.
	hidden string
	places []string
}

func fingerprintOf(path string, body []byte) fingerprint {
	tree, _ := decodeTree(body)
	if top, ok := tree.(map[string]any); ok {
		for _, name := range []string{"user", "metadata", "client_metadata", "prompt_cache_key", "safety_identifier", "stream_options"} {
			delete(top, name)
		}
	}
	dropIDs(tree)
	var f fingerprint
	var hidden strings.Builder
	tree = mapStrings(tree, func(s string) string {
		for _, m := range masks() {
			s = m.pattern.ReplaceAllStringFunc(s, func(value string) string {
				hidden.WriteString(value)
				if m.place {
					f.places = append(f.places, value)
				}
				return "<" + m.name + ">"
			})
		}
		return s
	})
	f.text, f.hidden = path+" "+string(stream.Encode(tree)), hidden.String()
	return f
}

// dropIDs removes the ids of calls and items, which agents may make up, and
// cache marks. An id among a tool's arguments or results is data, and stays.
func dropIDs(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, item := range node {
			dropIDs(item)
		}
	case map[string]any:
		for name, value := range node {
			_, isText := value.(string)
			_, isObject := value.(map[string]any)
			switch {
			case name == "cache_control", isText && (name == "id" || name == "call_id" || name == "tool_call_id" || name == "tool_use_id"):
				delete(node, name)
			case isObject && (name == "args" || name == "input" || name == "response"):
			default:
				dropIDs(value)
			}
		}
	}
}
