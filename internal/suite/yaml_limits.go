package suite

import (
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// The YAML parser's time and memory grow with the square of the depth, of a
// mapping's keys and of a key's length, so these are checked before it runs.
const (
	// maxMarks is enough for some 5,000 tasks in one file.
	maxMarks     = 200_000
	maxKeys      = 1000
	maxKeyLength = 1024
)

func tokenizeWithinLimits(file, source string) (token.Tokens, error) {
	// A token takes far more memory than its text, so read no further than the limit.
	head := beforeMark(source, maxMarks)
	tokens := lexer.Tokenize(head)
	if err := checkShape(file, tokens); err != nil {
		return nil, err
	}
	if len(head) < len(source) {
		return nil, place{file, 1 + strings.Count(head, "\n")}.errorf(
			"the YAML has more than %d lines, keys and list items together; split it into a folder of suite files", maxMarks)
	}
	return tokens, nil
}

// beforeMark cuts source after so many of the characters that can start a value.
func beforeMark(source string, marks int) string {
	for i := range len(source) {
		if strings.IndexByte("\n[]{},:-?&*!", source[i]) >= 0 {
			if marks--; marks < 0 {
				return source[:i]
			}
		}
	}
	return source
}

// A block is an indented list or mapping that is still open.
type block struct{ column, keys int }

func checkShape(file string, tokens token.Tokens) error {
	var blocks []block
	brackets := 0
	for _, t := range tokens {
		at := place{file, t.Position.Line}
		isKey := t.NextType() == token.MappingValueType
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = max(0, brackets-1)
		case brackets == 0 && (isKey || t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType):
			blocks = enterBlock(blocks, t.Position.Column)
			if last := &blocks[len(blocks)-1]; isKey {
				if last.keys++; last.keys > maxKeys {
					return at.errorf("a mapping has more than %d keys; start each task with a dash", maxKeys)
				}
			}
		}
		if len(blocks)+brackets > maxNesting {
			return at.tooDeep()
		}
		if isKey && len(t.Value) > maxKeyLength {
			return at.errorf("a key is longer than %d bytes; quote text that holds a colon", maxKeyLength)
		}
	}
	return nil
}

// enterBlock returns blocks with the one at column last.
func enterBlock(blocks []block, column int) []block {
	for len(blocks) > 0 && blocks[len(blocks)-1].column > column {
		blocks = blocks[:len(blocks)-1]
	}
	if len(blocks) == 0 || blocks[len(blocks)-1].column < column {
		blocks = append(blocks, block{column: column})
	}
	return blocks
}
