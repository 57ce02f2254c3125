package fakecloud

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/drain/notice"
)

// Serve serves handler on loopback until the test ends, and returns its URL.
func Serve(tb testing.TB, handler http.Handler) string {
	tb.Helper()
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return server.URL
}

// Poll polls once. It returns the notices, and a summary with the kind and id of
// each, then "unreadable", or else "failed" and why.
func Poll(tb testing.TB, source notice.Source) (notices []notice.Notice, summary string) {
	tb.Helper()
	messages, err := source.Poll(tb.Context())
	if err != nil {
		return nil, "failed: " + err.Error()
	}
	var parts []string
	for _, message := range messages {
		for _, n := range message.Notices {
			notices, parts = append(notices, n), append(parts, string(n.Kind)+" "+n.ID)
		}
		if message.Err != nil {
			parts = append(parts, "unreadable")
		}
	}
	return notices, strings.Join(parts, "; ")
}
