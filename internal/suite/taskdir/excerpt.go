package taskdir

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentbench/internal/text"
)

// excerptHalf keeps an excerpt under the 1 MiB that a judge may read.
const excerptHalf = 384 << 10

// An excerpt holds the head and tail of some output. A process that was left
// in the background may write to it at any time.
type excerpt struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total += int64(len(p))
	n := min(len(p), excerptHalf-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*excerptHalf {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-excerptHalf:])]
	}
	return len(p), nil
}

// bytes cuts only between lines, since the store would not know half a secret.
func (e *excerpt) bytes() []byte {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.total <= 2*excerptHalf {
		return slices.Concat(e.head, e.tail)
	}
	head := e.head[:bytes.LastIndexByte(e.head, '\n')+1]
	_, tail, _ := bytes.Cut(e.tail[len(e.tail)-excerptHalf:], []byte("\n"))
	return slices.Concat(head, fmt.Appendf(nil, "[%d bytes cut]\n", e.total-int64(len(head)+len(tail))), tail)
}

const (
	// tellingLines is how far from the end a line may be and still explain it.
	tellingLines = 40
	maxQuote     = 300
)

var (
	failedTest    = pattern(`^(FAILED|ERROR|FAIL|not ok)\b.*\w`)
	terminalStyle = pattern(`\x1b\[[0-9;]*[A-Za-z]`)
	anyWord       = pattern(`[\pL\pN]`)
)

// lastWords quotes, in brackets, the line that best explains how some output
// ended: the last to name a failed test, else the last with a word in it.
func lastWords(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	lines = mapped(lines[max(0, len(lines)-tellingLines):], func(line string) string { return terminalStyle().ReplaceAllString(line, "") })
	slices.Reverse(lines)
	i := slices.IndexFunc(lines, failedTest().MatchString)
	if i < 0 {
		i = slices.IndexFunc(lines, anyWord().MatchString)
	}
	if i < 0 {
		return ""
	}
	return " (" + text.Line(lines[i], maxQuote) + ")"
}
