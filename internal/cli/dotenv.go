package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"agentbench/internal/text"
)

const mostEnvFileBytes = 1 << 20

// loadEnvFiles sets the variables of ./.env, if there is such a file, and then
// those of named. It returns the absolute paths of the files that it read.
func loadEnvFiles(named []string) (loaded []string, _ error) {
	// A folder called .env is a Python environment.
	if isFile(".env") {
		named = slices.Concat([]string{".env"}, named)
	}
	for _, path := range named {
		absolute, err := filepath.Abs(path)
		if err == nil {
			err = loadEnvFile(path)
		}
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, absolute)
	}
	return slices.Compact(loaded), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// loadEnvFile beats the environment, but a blank value counts as none.
func loadEnvFile(path string) error {
	data, err := text.ReadFile(path, mostEnvFileBytes)
	if err != nil {
		return fmt.Errorf("%w: name a file of NAME=value lines", err)
	}
	variables, badLine := parseEnvFile(text.Decode(data))
	if badLine > 0 {
		return fmt.Errorf("%s:%d: write each line as NAME=value, and close every quote", path, badLine)
	}
	for name, value := range variables {
		if strings.TrimSpace(value) == "" {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("%s: cannot set %s: %w", path, text.Line(name, 40), err)
		}
	}
	return nil
}

// parseEnvFile gives a line number and no more, since the parser's own errors quote the secrets.
func parseEnvFile(content string) (variables map[string]string, badLine int) {
	parse := func(s string) (map[string]string, bool) {
		// Only ${NAME} is a variable. The parser would also cut a key short at a bare $.
		const dollar = "\uE000"
		variables, err := godotenv.Unmarshal(strings.NewReplacer("${", "${", "$", dollar).Replace(s) + "\n")
		for name, value := range variables {
			variables[name] = strings.ReplaceAll(value, dollar, "$")
			if name == "" || strings.ContainsAny(name, " \t") {
				return nil, false
			}
		}
		return variables, err == nil
	}
	if variables, ok := parse(content); ok {
		return variables, 0
	}
	// A statement may span a few lines, if a value is quoted.
	const longestStatement = 200
	lines, start := strings.Split(content, "\n"), 0
	for end := 1; end <= len(lines) && end-start <= longestStatement; end++ {
		if _, ok := parse(strings.Join(lines[start:end], "\n")); ok {
			start = end
		}
	}
	return nil, min(start+1, len(lines))
}
