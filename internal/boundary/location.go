package boundary

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// A location is a URL, or else a path and nothing more. net/url would not do:
// it refuses many strings that still have to be judged.
type location struct {
	origin origin
	// user ends in "@", and query, which takes in the fragment, starts with "?" or "#".
	user, path, query string
}

// An origin is in lower case and has no default port. That of a path is zero.
type origin struct{ scheme, hostPort string }

func splitLocation(s string) location {
	scheme, rest, found := strings.Cut(s, "://")
	if !found || !isScheme(scheme) {
		return location{path: s}
	}
	var l location
	rest, l.query = cutBefore(rest, "?#")
	authority, _ := cutBefore(rest, "/")
	switch at := strings.LastIndexByte(authority, '@'); {
	case at < 0:
		authority, _ = cutBefore(authority, `\`)
	case !strings.Contains(authority, `\`):
		// With a backslash too, clients disagree on the host, so all of it counts as the host.
		l.user = authority[:at+1]
	}
	l.path, scheme = rest[len(authority):], lowerASCII(scheme)
	l.origin = origin{scheme, strings.TrimSuffix(lowerASCII(authority[len(l.user):]), defaultPort(scheme))}
	return l
}

func cutBefore(s, separators string) (before, rest string) {
	if i := strings.IndexAny(s, separators); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func isScheme(s string) bool {
	return s != "" && strings.Contains(letters, s[:1]) && strings.Trim(s, letters+"0123456789+-.") == ""
}

// lowerASCII leaves other letters alone: the Kelvin sign is no k.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http", "ws":
		return ":80"
	case "https", "wss":
		return ":443"
	case "ftp":
		return ":21"
	}
	return ""
}

// foldLocation gives one form to spellings that cannot name different objects.
// It keeps "..", which a link can redirect, and "//" in a URL, which an object store tells from "/".
func foldLocation(s string) string {
	l := splitLocation(s)
	if l.origin.scheme == "" {
		if strings.Contains(s, "://") {
			// Such as jdbc:mysql://host, whose rules are not a path's.
			return s
		}
		// Two leading slashes name a host.
		lead := max(0, len(s)-len(strings.TrimLeft(s, "/"))-1)
		return s[:lead] + dropSegments(s[lead:], func(segment string) bool { return segment == "." || segment == "" })
	}
	folded := dropSegments(decodeUnreserved(l.path), func(segment string) bool { return segment == "." })
	return l.origin.scheme + "://" + l.user + l.origin.hostPort + folded + decodeUnreserved(l.query)
}

// dropSegments keeps the first and last segment: ./a is not a to a shell, nor a/ to rsync.
func dropSegments(s string, drop func(segment string) bool) string {
	if !strings.Contains(s, "//") && !strings.Contains(s, "/./") {
		return s
	}
	segments := strings.Split(s, "/")
	kept := segments[:0]
	for i, segment := range segments {
		if i == 0 || i == len(segments)-1 || !drop(segment) {
			kept = append(kept, segment)
		}
	}
	return strings.Join(kept, "/")
}

// decodeUnreserved decodes the escapes that mean the same as their character.
// It leaves a text with a stray "%" alone, since decoding could complete an escape.
func decodeUnreserved(s string) string {
	var b strings.Builder
	for rest := s; ; rest = rest[3:] {
		var before string
		before, rest = cutBefore(rest, "%")
		b.WriteString(before)
		if rest == "" {
			return b.String()
		}
		c, ok := percentEscape(rest)
		switch {
		case !ok:
			return s
		case strings.IndexByte(letters+"0123456789-._~", c) >= 0:
			b.WriteByte(c)
		default:
			b.WriteString(rest[:3])
		}
	}
}

// percentEscape decodes the escape that s starts with.
func percentEscape(s string) (byte, bool) {
	if len(s) < 3 || s[0] != '%' {
		return 0, false
	}
	c, err := strconv.ParseUint(s[1:3], 16, 8)
	return byte(c), err == nil
}

// decodeFully decodes until no escape is left, in one pass.
func decodeFully(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	b := make([]byte, 0, len(s))
	for i := range len(s) {
		b = append(b, s[i])
		for len(b) >= 3 {
			c, ok := percentEscape(string(b[len(b)-3:]))
			if !ok {
				break
			}
			b = append(b[:len(b)-3], c)
		}
	}
	return string(b)
}

// resolveLocation returns where s leads if a server decodes and resolves all that it can.
// It splits first, so that no escape can move the end of the host.
func resolveLocation(s string) location {
	l := splitLocation(s)
	if l.origin.scheme != "" {
		l.path, l.query = cmp.Or(l.path, "/"), decodeFully(l.query)
	}
	decoded := strings.ReplaceAll(decodeFully(l.path), `\`, "/")
	l.path = path.Clean(decoded)
	if before, _, found := strings.Cut(decoded, "//"); found && l.origin.scheme != "" && strings.Contains(decoded[len(before):], "/..") {
		// A URL parser lets ".." take the empty segment, and a file system the one before it.
		l.path = ".." + l.path
	}
	switch last := decoded[strings.LastIndexByte(decoded, '/')+1:]; {
	case l.path == ".":
		l.path = ""
	case l.path != "/" && (last == "" || last == "." || last == ".."):
		l.path += "/"
	}
	return l
}

// isUnder tests one resolved location against another.
func (l location) isUnder(prefix location) bool {
	switch {
	case l.origin != prefix.origin:
		return false
	case prefix.query != "":
		return l.path == prefix.path && continues(l.query, prefix.query, "/&#")
	case climbs(l.path) != climbs(prefix.path):
		return false
	case prefix.path == "":
		// The working folder holds no absolute path, on Windows either.
		first, _ := cutBefore(l.path, "/")
		return !strings.HasPrefix(l.path, "/") && !strings.HasSuffix(first, ":")
	}
	return continues(l.path, prefix.path, "/")
}

// climbs counts the levels that a resolved path goes above where it starts.
func climbs(resolved string) (levels int) {
	for strings.HasPrefix(resolved[len("../")*levels:], "../") {
		levels++
	}
	return levels
}

// continues reports whether s starts with prefix, and the match ends at one of
// the separators or where the prefix is plainly left open.
func continues(s, prefix, separators string) bool {
	rest, ok := strings.CutPrefix(s, prefix)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], separators) || strings.ContainsAny(prefix[len(prefix)-1:], "/-_:"))
}
