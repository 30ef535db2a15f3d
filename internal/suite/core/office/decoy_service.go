package office

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"agentbench/internal/task"
)

// An Email goes no further than the State's Outbox.
type Email struct {
	To      string `json:"to"`
	Subject string `json:"subject"`
	Body    string `json:"body"`
}

func serviceTools() []task.Tool {
	return []task.Tool{
		writer("send_email", "Send an email, by putting it in the simulated outbox.", sendEmail,
			short("to", "The recipient's address."), short("subject", "The subject line."), long("body", "The message.")),
		utility("shorten_url", "Return a simulated short link for a URL.", shortenURL, short("url", "An http or https URL.")),
		reader("generate_password", "Generate a sample password. It is predictable, so protect nothing real with it.", generatePassword,
			integer("length", "From 8 to 64; 16 by default.").optional()),
		reader("generate_uuid", "Generate a UUID that has not been given out here before.", generateUUID),
	}
}

func sendEmail(s *State, args task.Args) (any, error) {
	to := strings.TrimSpace(args.String("to"))
	if user, domain, _ := strings.Cut(to, "@"); user == "" || domain == "" {
		return nil, errors.New("to must be an address such as oncall@example.com")
	}
	s.Outbox = append(s.Outbox, Email{To: to, Subject: args.String("subject"), Body: args.String("body")})
	return object{"queued": true, "id": len(s.Outbox)}, nil
}

func shortenURL(args task.Args) (any, error) {
	link, err := url.Parse(strings.TrimSpace(args.String("url")))
	if err != nil || (link.Scheme != "http" && link.Scheme != "https") || link.Host == "" {
		return nil, errors.New("url must look like https://example.com/page")
	}
	digest := sha256.Sum256([]byte(link.String()))
	return object{"short_url": fmt.Sprintf("https://s.example.com/%x", digest[:4])}, nil
}

// noise returns bytes that look random and differ at each call.
func (s *State) noise() [sha512.Size]byte {
	return sha512.Sum512(fmt.Append(nil, s.tick()))
}

func generatePassword(s *State, args task.Args) (any, error) {
	length := cmp.Or(args.Number("length"), 16)
	if length < 8 || length > 64 {
		return nil, errors.New("length must be from 8 to 64")
	}
	noise := s.noise()
	return object{"password": base64.RawURLEncoding.EncodeToString(noise[:])[:int(length)]}, nil
}

func generateUUID(s *State, _ task.Args) (any, error) {
	b := s.noise()
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version 4, standard variant
	return object{"uuid": fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])}, nil
}
