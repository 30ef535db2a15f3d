package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"agentbench/internal/gateway"
	"agentbench/internal/gateway/modeltest"
	"agentbench/internal/price"
)

func TestEveryWireCostsTheSame(t *testing.T) {
	used := price.Tokens{Input: 200, CacheRead: 800, Output: 100}
	everyWay(t, func(t *testing.T, wire gateway.Wire, streamed bool) {
		e, _ := scripted(t, gateway.Config{}, always(modeltest.Reply{Text: "Paris!", Usage: used}))
		e.post(question(wire, streamed, "Capital?")).is(t, http.StatusOK, "is!")
		e.ends(gateway.Fine, "", 0)
		if len(e.calls) != 1 || e.calls[0].Tokens != used || !e.calls[0].Metered || *e.calls[0].CostUSD != 0.00234 {
			t.Fatalf("calls = %+v", e.calls)
		}
		line := e.traced()[0]
		if line.Object("metadata").Object("usage").Count("cache_read_tokens") != 800 || line.Object("response").Count("status_code") != 200 ||
			!strings.Contains(string(line.Object("request")["body"]), "Capital?") || !strings.Contains(string(line.Object("response")["body"]), "is!") {
			t.Errorf("trace = %s", &e.trace)
		}
	})
}

func TestProvidersOwnUsageFields(t *testing.T) {
	for _, c := range []struct {
		wire  gateway.Wire
		usage string
		want  price.Tokens
	}{
		{gateway.Chat, `"usage":{"prompt_tokens":10,"prompt_cache_hit_tokens":6,"completion_tokens":2}`, price.Tokens{Input: 4, CacheRead: 6, Output: 2}},
		{gateway.Chat, `"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":19}`, price.Tokens{Input: 10, Output: 9}},
		{gateway.Chat, `"usage":{"prompt_tokens":10,"prompt_tokens_details":{"cache_write_tokens":3},"completion_tokens":-5}`, price.Tokens{Input: 7, CacheWrite: 3}},
		{gateway.Messages, `"usage":{"input_tokens":1,"cache_creation_input_tokens":5,"output_tokens":2}`, price.Tokens{Input: 1, CacheWrite: 5, Output: 2}},
		{gateway.Gemini, `"usageMetadata":{"promptTokenCount":5,"toolUsePromptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":7}`, price.Tokens{Input: 6, Output: 9}},
	} {
		e := behind(t, gateway.Config{}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "{%s}", c.usage) })
		e.post(question(c.wire, false, ""))
		if e.Finish(); e.calls[0].Tokens != c.want {
			t.Errorf("%s: tokens = %+v, want %+v", c.usage, e.calls[0].Tokens, c.want)
		}
	}
}

func TestUnknownPriceIsNil(t *testing.T) {
	e, _ := scripted(t, gateway.Config{Allowed: []string{"litellm/mine"}}, always(modeltest.Reply{}))
	e.post(chatPath, `{"model":"mine"}`).is(t, http.StatusOK, "")
	if e.Finish(); e.calls[0].Model != "litellm/mine" || !e.calls[0].Metered || e.calls[0].CostUSD != nil {
		t.Errorf("call = %+v", e.calls[0])
	}
}

func TestUsageChunkReachesOnlyAnAgentThatAsked(t *testing.T) {
	for _, asked := range []bool{false, true} {
		e, _ := scripted(t, gateway.Config{}, always(modeltest.Reply{Text: "hi"}))
		got := e.post(chatPath, fmt.Sprintf(`{"model":%q,"stream":true,"stream_options":{"include_usage":%v}}`, model, asked))
		if e.Finish(); strings.Contains(got.body, "usage") != asked || !e.calls[0].Metered {
			t.Errorf("asked %v: calls %+v, stream %s", asked, e.calls, got.body)
		}
	}
}

func TestEmbeddingsAreBilledAndCountingIsNot(t *testing.T) {
	e, _ := scripted(t, gateway.Config{}, nil)
	body := fmt.Sprintf(`{"model":%q}`, model)
	e.post("/v1/messages/count_tokens?beta=true", body).is(t, http.StatusOK, "input_tokens")
	e.post("/gemini/v1beta/models/"+model+":countTokens", "{}").is(t, http.StatusOK, "totalTokens")
	e.post("/v1/embeddings", body).is(t, http.StatusOK, "embedding")
	if e.Finish(); len(e.calls) != 1 || e.calls[0].Input != modeltest.DefaultInput {
		t.Errorf("calls = %+v", e.calls)
	}
}

// readFirstEvent returns only if the gateway passes on an event before its stream ends.
func (e *episode) readFirstEvent(wire gateway.Wire) io.Closer {
	path, body := question(wire, true, "")
	response, err := http.DefaultClient.Do(e.request(http.MethodPost, path, body))
	if err != nil {
		e.t.Fatal(err)
	}
	if _, err := bufio.NewReader(response.Body).ReadString('\n'); err != nil {
		e.t.Fatal(err)
	}
	return response.Body
}

func TestAStreamThatTheAgentDropsIsStillMetered(t *testing.T) {
	dropped := make(chan struct{})
	e := behind(t, gateway.Config{MaxTokens: 10}, func(w http.ResponseWriter, _ *http.Request) {
		event(w, firstChunk)
		<-dropped
		for range 100 {
			event(w, firstChunk)
		}
		event(w, lastChunk)
	})
	e.readFirstEvent(gateway.Chat).Close()
	close(dropped)
	e.ask("more").is(t, http.StatusBadRequest, "used 10 tokens")
	e.ends(gateway.BudgetSpent, "cap is 10", 1)
}

func TestFinishCutsAStreamAndKeepsItsCount(t *testing.T) {
	e := behind(t, gateway.Config{}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		event(w, `{"type":"message_start","message":{"usage":{"input_tokens":1000,"output_tokens":0}}}`)
		<-r.Context().Done()
	})
	defer e.readFirstEvent(gateway.Messages).Close()
	e.ends(gateway.Fine, "", 0)
	if c := e.calls[0]; c.Metered || c.Input != 1000 || *c.CostUSD <= 0.003 || *c.CostUSD > 0.01 {
		t.Errorf("call = %+v", c)
	}
	e.ask("late").is(t, http.StatusBadRequest, "episode is over")
}

func TestCapsStopTheNextCall(t *testing.T) {
	// A call is 110 tokens and $0.00045.
	for detail, config := range map[string]gateway.Config{"used 220 tokens": {MaxTokens: 200}, "cost $0.0009,": {MaxCost: 0.0005}} {
		e, server := scripted(t, config, always(modeltest.Reply{}))
		var agents sync.WaitGroup
		for range 20 {
			agents.Go(func() { e.ask("all at once") })
		}
		agents.Wait()
		e.ends(gateway.BudgetSpent, detail, 1)
		if n := len(server.Requests()); n != 2 {
			t.Errorf("%d calls reached the provider, want 2", n)
		}
	}
}

func TestCallsFarFromTheCapOverlap(t *testing.T) {
	var together sync.WaitGroup
	together.Add(3)
	e, _ := scripted(t, gateway.Config{MaxTokens: 1e6}, func(modeltest.Request) modeltest.Reply {
		together.Done()
		together.Wait()
		return modeltest.Reply{}
	})
	var agents sync.WaitGroup
	for range 3 {
		agents.Go(func() { e.ask("").is(t, http.StatusOK, "") })
	}
	agents.Wait()
}

func TestACallWithoutUsageIsUnmeteredButNotFree(t *testing.T) {
	e := behind(t, gateway.Config{MaxTokens: 100}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"choices":[]}`) })
	e.ask(strings.Repeat("word ", 100)).is(t, http.StatusOK, "")
	e.ask("more")
	e.ends(gateway.BudgetSpent, "", 1)
	if c := e.calls[0]; c.Metered || *c.CostUSD <= 0 || c.Total() != 0 {
		t.Errorf("call = %+v", c)
	}
}
