package price

// Builtin returns list prices for short prompts. Where a provider charges
// nothing extra to store a prompt, a cache write costs the same as input.
func Builtin() Table {
	return Table{map[string]rates{
		"gpt-4o":           {2.5, 1.25, 2.5, 10},
		"gpt-4o-mini":      {0.15, 0.075, 0.15, 0.6},
	}}
}
