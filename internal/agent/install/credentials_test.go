package install

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestTokensIn(t *testing.T) {
	for content, want := range map[string][]string{
		`{"oauth": {"accessToken": "at-12345", "refresh": ["rt-12345"], "expiresAt": 17, "plan": "enterprise"}}`: {"at-12345", "rt-12345"},
		`{"token_type": "Bearer", "last_refresh": "2026-01-02T03:04:05Z", "scope": "https://example.com/all"}`:   nil,
		`{"session": "0123456789abcdefghij", "note": "some words that are no token"}`:                            {"0123456789abcdefghij"},
		"user: someone\ntoken = \"0123456789abcdefghij\"\n":                                                      {"0123456789abcdefghij"},
	} {
		if got := slices.Sorted(slices.Values(tokensIn([]byte(content)))); !slices.Equal(got, want) {
			t.Errorf("tokensIn(%s) = %q, want %q", content, got, want)
		}
	}
}

func TestCanReplacePlainText(t *testing.T) {
	const old = "token=first-0123456789abcdefghij\n"
	for _, c := range []struct {
		next         string
		atRest, want bool
	}{
		{"token=second-0123456789abcdefghij\n", true, true},
		{"token=second-0123456789abcdefghij\n", false, false},
		{"token=second-0123456789abcdefg", true, false},
		{"token=\n", true, false},
	} {
		if got := canReplace([]byte(old), []byte(c.next), c.atRest); got != c.want {
			t.Errorf("canReplace(%q, at rest %v) = %v", c.next, c.atRest, got)
		}
	}
}

func FuzzTornFileNeverReplaces(f *testing.F) {
	f.Add([]byte(`{"refresh_token": "first-token", "id_token": "another-token"}`), 40)
	f.Add([]byte("token=first-0123456789abcdefghij\nuser=someone\n"), 33)
	f.Fuzz(func(t *testing.T, whole []byte, cut int) {
		if cut < 0 || cut >= len(whole) {
			return
		}
		if torn := whole[:cut]; !json.Valid(torn) && canReplace(whole, torn, true) {
			t.Errorf("%q may replace %q", torn, whole)
		}
	})
}
