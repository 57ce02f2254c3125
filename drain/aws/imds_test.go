package aws_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
)

func TestOneTokenServesAllPathsAndIsRenewed(t *testing.T) {
	var service fakeaws.Metadata
	all := sources(fakecloud.Serve(t, &service), aws.MetadataOptions{})
	for want := 1; want <= 3; want++ {
		var polls sync.WaitGroup
		for _, source := range all {
			polls.Go(func() {
				if got := poll(t, source); got != "" {
					t.Errorf("%s: %s", source.Name(), got)
				}
			})
		}
		polls.Wait()
		if got := service.ExpireToken(); got != want {
			t.Errorf("%d tokens were issued, want %d", got, want)
		}
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestOddServices(t *testing.T) {
	t.Parallel()
	const token, state = "PUT /latest/api/token", "GET /latest/meta-data/" + fakeaws.TargetStatePath
	const terminated = "termination target-state/Terminated"
	version1 := func(w http.ResponseWriter, r *http.Request) {
		answer := "Terminated"
		if strings.HasSuffix(r.URL.Path, "instance-id") {
			answer = instance
		}
		_, _ = io.WriteString(w, answer)
	}
	elsewhere := fakecloud.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	type routes = map[string]http.HandlerFunc
	for name, tt := range map[string]struct {
		routes routes
		want   string
	}{
		"no tokens":              {routes{token: status(404), "GET /": version1}, terminated},
		"hop limit, version 1":   {routes{token: hang, "GET /": version1}, terminated},
		"hop limit, version 2":   {routes{token: hang}, "raise the instance's metadata hop limit"},
		"disabled":               {routes{token: status(403)}, "disabled for this instance"},
		"token refused for good": {routes{state: status(401)}, "status 401"},
		"server error":           {routes{state: status(500)}, "status 500"},
		"path hangs":             {routes{state: hang}, "Timeout"},
		"redirect":               {routes{state: http.RedirectHandler(elsewhere, http.StatusFound).ServeHTTP}, "status 302"},
		"some other server":      {routes{token: status(404), "GET /": status(404)}, "instance-id: not found"},
		"a web page":             {routes{"GET /": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }}, "check the endpoint"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mux := http.NewServeMux()
			mux.Handle("/", new(fakeaws.Metadata))
			for pattern, handler := range tt.routes {
				mux.Handle(pattern, handler)
			}
			if got := poll(t, sources(fakecloud.Serve(t, mux), aws.MetadataOptions{})[aws.SignalTargetState]); !strings.Contains(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
