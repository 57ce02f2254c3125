package nifitest_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestHandlerIsReachedAsNiFisOwnWouldBe(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		runs := 0
		must(t, r.Handle("PUT /processors/{id}", func(w http.ResponseWriter, request *http.Request) {
			runs++
			body, _ := io.ReadAll(request.Body)
			from := nifitest.Received(request)
			_, _ = fmt.Fprint(w, request.PathValue("id"), " ", string(body), " ", from.Node, " ", r.Allowed(from.Identity, nifi.ResourceFlow, nifi.Read))
		}))
		put := func(identity, path string, result any) error {
			client, err := r.ClientAs(identity)
			must(t, err)
			return client.DoOnNode(t.Context(), nifi.Node{Address: "nifi-1:8443"}, "PUT", path, "{}", result)
		}
		var answer strings.Builder
		must(t, put(nifitest.Admin, "/processors/a%2Fb", &answer))
		if want := "a/b {} nifi-1 true"; answer.String() != want {
			t.Errorf("got %q, want %q", answer.String(), want)
		}

		anonymous, unserved := put("", "/processors/p", nil), put(nifitest.Admin, "/funnels/f", nil)
		r.Node("nifi-2").Kill()
		besideDeadNode := put(nifitest.Admin, "/processors/p", nil)
		if !errors.Is(anonymous, nifi.ErrUnauthorized) || !errors.Is(unserved, nifi.ErrInvalid) || !errors.Is(besideDeadNode, nifi.ErrUnavailable) || runs != 1 {
			t.Errorf("the handler ran %d times, with the errors\n%v\n%v\n%v", runs, anonymous, unserved, besideDeadNode)
		}
		for _, pattern := range []string{"PUT /processors/{name}", "PUT /{", "", "GET /nifi-api/labels"} {
			if r.Handle(pattern, http.NotFound) == nil {
				t.Errorf("the pattern %q was accepted", pattern)
			}
		}
	})
}

func TestDeletedProcessGroupTakesItsContentsAndPolicies(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		outer, outerErr := r.AddProcessGroup(r.RootGroupID(), "outer")
		inner, innerErr := r.AddProcessGroup(outer, "inner")
		client, err := r.Client()
		must(t, errors.Join(outerErr, innerErr, err))
		policies := len(r.Access().Policies)
		r.Grant("ann", nifi.ProcessGroup(inner).Data(), nifi.Read)

		must(t, client.Do(t.Context(), "DELETE", "/process-groups/"+outer+"?version=0", nil, nil))
		if err := client.Do(t.Context(), "GET", "/process-groups/"+inner, nil, nil); !errors.Is(err, nifi.ErrNotFound) || len(r.Access().Policies) != policies {
			t.Errorf("reading the inner group: %v; %d policies, want %d", err, len(r.Access().Policies), policies)
		}
	})
}
