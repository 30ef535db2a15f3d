package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"agentbench/internal/gateway"
)

// benchURLs serves provider, and gives its URL and that of a gateway before it.
func benchURLs(b *testing.B, provider http.HandlerFunc) (direct, through string) {
	upstream := httptest.NewServer(provider)
	b.Cleanup(upstream.Close)
	session := gatewayTo(b, upstream.URL, canary, gateway.Config{}).Open(gateway.SessionOptions{Trace: io.Discard})
	server := httptest.NewServer(session.Handler())
	b.Cleanup(server.Close)
	return upstream.URL + chatPath, server.URL + chatPath + "?key=" + session.Token()
}

func timeFirstByte(b *testing.B, url, body string) time.Duration {
	began := time.Now()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil || response.StatusCode != http.StatusOK {
		b.Fatal(response, err)
	}
	defer response.Body.Close()
	_, _ = response.Body.Read(make([]byte, 1))
	took := time.Since(began)
	_, _ = io.Copy(io.Discard, response.Body)
	return took
}

// BenchmarkFirstByte reports medians of direct and forwarded calls, taken in turn.
func BenchmarkFirstByte(b *testing.B) {
	for _, kilobytes := range []int{1, 100, 1000} {
		b.Run(fmt.Sprintf("request=%dkB", kilobytes), func(b *testing.B) {
			direct, through := benchURLs(b, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				event(w, firstChunk)
				// A model is slower than the gateway's bookkeeping after its last token.
				time.Sleep(time.Millisecond)
				event(w, lastChunk)
			})
			_, body := question(gateway.Chat, true, strings.Repeat("some words in line\n", 50*kilobytes))
			var plain, forwarded []time.Duration
			for b.Loop() {
				plain, forwarded = append(plain, timeFirstByte(b, direct, body)), append(forwarded, timeFirstByte(b, through, body))
			}
			median := func(all []time.Duration) float64 {
				return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
			}
			b.ReportMetric(median(plain), "direct-ms")
			b.ReportMetric(median(forwarded)-median(plain), "added-ms")
		})
	}
}

// BenchmarkLongStream reports the most live memory seen, at twenty points of a stream.
func BenchmarkLongStream(b *testing.B) {
	for _, megabytes := range []int{10, 100, 300} {
		b.Run(fmt.Sprintf("stream=%dMB", megabytes), func(b *testing.B) {
			events := []byte(strings.Repeat("data: "+strings.Replace(firstChunk, "Hello", strings.Repeat("x", 943), 1)+"\n\n", 500))
			var peak uint64
			_, through := benchURLs(b, func(w http.ResponseWriter, _ *http.Request) {
				event(w, firstChunk)
				for range 20 {
					for range megabytes / 10 {
						_, _ = w.Write(events)
					}
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					peak = max(peak, memory.HeapAlloc)
				}
				event(w, lastChunk)
			})
			_, body := question(gateway.Chat, true, "")
			b.SetBytes(int64(len(events) * 2 * megabytes))
			b.ReportAllocs()
			for b.Loop() {
				timeFirstByte(b, through, body)
			}
			b.ReportMetric(float64(peak)/1e6, "live-MB")
		})
	}
}
