package jsonfmt

// MaxNesting is the deepest JSON that is taken from an agent, or by Decode.
const MaxNesting = 200

// Nesting returns how deep the arrays and objects of a JSON text go, without parsing it.
func Nesting(document []byte) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(document); i++ {
		switch c := document[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}
