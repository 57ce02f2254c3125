package nifi_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestTokenFile(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"identity": %q, "clusterSummary": {"clustered": false}}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "token")
	client, err := nifi.NewClient([]string{server.URL}, nifi.WithHTTPClient(server.Client()), nifi.WithTokenFile(file))
	if err != nil {
		t.Fatal(err)
	}
	const missing, refused = "no file", "refused"
	for _, step := range []struct{ content, want string }{
		{missing, refused},
		{"my secret", refused},
		{"one\n", "one"},
		{"two\n", "two"},
		{"", "two"},
		{missing, "two"},
		{"\ufeffthree\r\n", "three"},
		{"\xff\xfe4\x00\r\x00\n\x00", "4"},
	} {
		if _ = os.Remove(file); step.content != missing {
			if err := os.WriteFile(file, []byte(step.content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		caller, err := client.CurrentUser(t.Context())
		if step.want != refused {
			if caller.Identity != "Bearer "+step.want {
				t.Errorf("%q: sent %q, %v", step.content, caller.Identity, err)
			}
		} else if !errors.Is(err, nifi.ErrUnauthorized) || !strings.Contains(err.Error(), file) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", step.content, err)
		}
	}
}
