package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"agentbench/internal/text"
)

const (
	authRequired = -32000
	// maxQuotedBytes bounds the agent's words in an error.
	maxQuotedBytes = 500

	launchRemedy = "see agent_stderr.txt and agent_stdout.txt, and check that the command starts an ACP server on stdio"
)

var errNoAnswer = errors.New("no answer")

type initializeResult struct {
	ProtocolVersion   json.RawMessage
	AgentCapabilities struct {
		MCPCapabilities struct{ HTTP, SSE bool }
	}
}

// handshake opens a session, and chooses its model and effort.
func (s *session) handshake(ctx context.Context) error {
	result, err := s.ask(ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "agentbench", Version: s.Version},
	}, launchRemedy)
	if err != nil {
		return err
	}
	peer := decodeLoosely[initializeResult](result)
	if decodeLoosely[float64](peer.ProtocolVersion) != sdk.ProtocolVersionNumber {
		fmt.Fprintf(s.job.Stderr, "agentbench: warning: the agent's ACP version is %q, and ours is %d\n", quote(string(peer.ProtocolVersion)), sdk.ProtocolVersionNumber)
	}

	servers, err := s.mcpServers(sdk.McpCapabilities{Http: peer.AgentCapabilities.MCPCapabilities.HTTP, Sse: peer.AgentCapabilities.MCPCapabilities.SSE})
	if err != nil {
		return err
	}
	result, err = s.ask(ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: s.job.Paths.Workspace, McpServers: servers},
		"see agent_stderr.txt, and check the agent's own settings")
	if err != nil {
		return err
	}
	if s.id = decodeLoosely[struct{ SessionID string }](result).SessionID; s.id == "" {
		return cannotStart("its answer to session/new has no sessionId; %s", launchRemedy)
	}
	return s.configure(ctx, decodeLoosely[settings](result))
}

// ask makes a request before the prompt. The remedy is for a refusal.
func (s *session) ask(ctx context.Context, method string, params any, remedy string) (json.RawMessage, error) {
	limited, cancel := context.WithTimeoutCause(ctx, s.HandshakeTimeout, errNoAnswer)
	defer cancel()
	result, err := s.link.await(limited, s.link.request(method, params))
	var (
		refusal *sdk.RequestError
		exit    exitError
		limit   limitError
	)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errNoAnswer):
		return nil, cannotStart("it did not answer %s within %v; %s", method, s.HandshakeTimeout, launchRemedy)
	case errors.As(err, &exit) && (exit == 126 || exit == 127):
		return nil, cannotStart("%v, a shell's word for a program that it cannot run; see agent_stderr.txt, and install the program or give its full path", exit)
	case errors.As(err, &exit), errors.As(err, &limit):
		return nil, cannotStart("%v before it answered %s; %s", err, method, launchRemedy)
	case errors.As(err, &refusal) && refusal.Code == authRequired:
		return nil, cannotStart("%s", needsLogin(refusal))
	case errors.As(err, &refusal):
		return nil, cannotStart("it refused %s (%s); %s", method, quote(describe(refusal)), remedy)
	}
	return nil, err
}

func needsLogin(refusal *sdk.RequestError) string {
	return fmt.Sprintf("it requires authentication (%s); give --model and its provider's key, or log in with the agent's own command and give --auth login", quote(describe(refusal)))
}

// describe includes an error's data, where agents put the reason behind "Internal error".
func describe(e *sdk.RequestError) string {
	if absent(e.Data) {
		return e.Message
	}
	return e.Message + ": " + string(e.Data)
}

// quote makes the agent's words fit in an error.
func quote(words string) string { return text.Line(clip(words, maxQuotedBytes), 2*maxQuotedBytes) }
