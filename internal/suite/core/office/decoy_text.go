package office

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"agentbench/internal/task"
)

const maxDiffLines = 500

func textTools() []task.Tool {
	return []task.Tool{
		utility("regex_match", "Find the matches of a regular expression in a text, with their groups.", regexMatch,
			short("pattern", "A regular expression, in RE2 syntax."), long("text", "The text to search.")),
		utility("diff_text", `Compare two texts line by line. Removed lines start with "-", added ones with "+".`, diffText,
			long("old_text", "The earlier text."), long("new_text", "The later text.")),
		utility("markdown_to_html", "Turn Markdown headings, bullets, paragraphs, emphasis, code spans and links into HTML.", markdownToHTML,
			long("text", "The Markdown.")),
		utility("sentiment_analysis", "Rate an English text as positive, negative or neutral, by counting common words.", sentiment,
			long("text", "The text to rate.")),
	}
}

func regexMatch(args task.Args) (any, error) {
	pattern, err := compilePattern(args.String("pattern"))
	if err != nil {
		return nil, err
	}
	matches := []object{}
	for _, groups := range pattern.FindAllStringSubmatch(args.String("text"), maxListed) {
		matches = append(matches, object{"text": groups[0], "groups": groups[1:]})
	}
	return object{"matched": len(matches) > 0, "matches": matches}, nil
}

func diffText(args task.Args) (any, error) {
	old, updated := splitLines(args.String("old_text")), splitLines(args.String("new_text"))
	if max(len(old), len(updated)) > maxDiffLines {
		return nil, fmt.Errorf("each text may have at most %d lines", maxDiffLines)
	}
	shared := sharedLineCounts(old, updated)
	diff := []string{}
	for i, j := 0, 0; i < len(old) || j < len(updated); {
		switch {
		case i < len(old) && j < len(updated) && old[i] == updated[j]:
			diff = append(diff, " "+old[i])
			i, j = i+1, j+1
		case j == len(updated) || (i < len(old) && shared[i+1][j] >= shared[i][j+1]):
			diff = append(diff, "-"+old[i])
			i++
		default:
			diff = append(diff, "+"+updated[j])
			j++
		}
	}
	return object{"identical": slices.Equal(old, updated), "diff": diff}, nil
}

// sharedLineCounts holds at [i][j] the length of the longest common
// subsequence of a[i:] and b[j:].
func sharedLineCounts(a, b []string) [][]int {
	counts := make([][]int, len(a)+1)
	for i := range counts {
		counts[i] = make([]int, len(b)+1)
	}
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			counts[i][j] = max(counts[i+1][j], counts[i][j+1])
			if a[i] == b[j] {
				counts[i][j] = counts[i+1][j+1] + 1
			}
		}
	}
	return counts
}

func markdownToHTML(args task.Args) (any, error) {
	// Blocks come first, so that the "*" of a bullet is not read as emphasis.
	rewrites := [][2]string{
		{`(?m)^[-*] +(.+)$`, "<li>$1</li>"},
		{`(?m)^<li>.*(\n<li>.*)*`, "<ul>\n$0\n</ul>"},
	}
	for level := 1; level <= 6; level++ {
		rewrites = append(rewrites, [2]string{fmt.Sprintf(`(?m)^#{%d} +(.+)$`, level), fmt.Sprintf("<h%d>$1</h%[1]d>", level)})
	}
	rewrites = append(rewrites, [][2]string{
		{`(?m)^[^<\n].*(\n[^<\n].*)*`, "<p>$0</p>"},
		{`\n{2,}`, "\n"},
		{"`([^`\n]+)`", "<code>$1</code>"},
		{`\*\*([^*\n]+)\*\*`, "<strong>$1</strong>"},
		{`\*([^*\n]+)\*`, "<em>$1</em>"},
		{`\[([^\]\n]+)\]\(([^)\s]+)\)`, `<a href="$2">$1</a>`},
	}...)
	out := html.EscapeString(strings.Join(splitLines(args.String("text")), "\n"))
	for _, rewrite := range rewrites {
		out = regexp.MustCompile(rewrite[0]).ReplaceAllString(out, rewrite[1])
	}
	return object{"html": out}, nil
}

func sentiment(args task.Args) (any, error) {
	positive := strings.Fields("good great excellent love like happy fast helpful thanks fixed works easy")
	negative := strings.Fields("bad awful terrible hate angry slow broken crash fails failed bug outage")
	score, sign := 0, 1
	for _, word := range strings.FieldsFunc(lowered(args, "text"), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch {
		case word == "not" || word == "never" || word == "no":
			sign = -1
			continue
		case slices.Contains(positive, word):
			score += sign
		case slices.Contains(negative, word):
			score -= sign
		}
		sign = 1
	}
	label := "neutral"
	if score > 0 {
		label = "positive"
	} else if score < 0 {
		label = "negative"
	}
	return object{"sentiment": label, "score": score}, nil
}
