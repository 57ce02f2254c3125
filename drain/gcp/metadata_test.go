package gcp_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/gcp"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
)

const preempted, maintenance, upcoming = "preempted", "maintenance-event", "upcoming-maintenance"

func source(t *testing.T, endpoint, key string) notice.Source {
	t.Helper()
	metadata, err := gcp.NewMetadata(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range metadata.Sources() {
		if source.Name() == "metadata/"+key {
			return source
		}
	}
	t.Fatalf("no source for %s", key)
	return nil
}

func TestChangesOfAKey(t *testing.T) {
	type change struct{ value, want string }
	for key, changes := range map[string][]change{
		preempted: {
			{"FALSE", ""},
			{"TRUE\n", "termination preempted"},
			{"<html>", "unreadable"},
			{strings.Repeat("TRUE", 1<<18), "failed: read /computeMetadata/v1/instance/preempted: the answer has more than 65536 bytes"},
			{"FALSE", "withdrawal preempted"},
		},
		maintenance: {
			{"MIGRATE_ON_HOST_MAINTENANCE", ""},
			{"TERMINATE_ON_HOST_MAINTENANCE", "termination maintenance-event"},
			{"SOMETHING_NEW", "unreadable"},
			{"NONE", "withdrawal maintenance-event"},
		},
		upcoming: {
			{`"NONE"`, ""},
			{fakecloud.Window(time.Now()), "advisory upcoming-maintenance"},
			{`{"windowStartTime": "soon"}`, "unreadable"},
			{`{"error": "busy"}`, "unreadable"},
			{`{"windowSt`, "unreadable"},
			{"NONE", "withdrawal upcoming-maintenance"},
		},
	} {
		var server fakecloud.GCP
		source := source(t, fakecloud.Serve(t, &server)+"/computeMetadata/v1/", key)
		for _, c := range changes {
			server.Set(key, c.value)
			notices, got := fakecloud.Poll(t, source)
			if got != c.want || (len(notices) > 0 && notices[0].Machine != fakecloud.GCPInstance) {
				t.Errorf("%s = %.40q: got %q with %+v, want %q", key, c.value, got, notices, c.want)
			}
		}
	}
}

func TestWindowInBothSpellings(t *testing.T) {
	start := time.Date(2027, 3, 2, 4, 0, 0, 0, time.UTC)
	for _, body := range []string{fakecloud.Window(start), `{"type": "SCHEDULED", "window_start_time": "2027-03-02T04:00:00+00:00"}`} {
		var server fakecloud.GCP
		server.Set(upcoming, body)
		if notices, got := fakecloud.Poll(t, source(t, fakecloud.Serve(t, &server), upcoming)); len(notices) != 1 || !notices[0].Deadline.Equal(start) {
			t.Errorf("%s: got %q with %+v", body, got, notices)
		}
	}
}

func TestAnnouncedLiveMigrationIsNoNotice(t *testing.T) {
	var server fakecloud.GCP
	server.Set("scheduling/on-host-maintenance", "MIGRATE")
	server.Set(upcoming, fakecloud.Window(time.Now()))
	if _, got := fakecloud.Poll(t, source(t, fakecloud.Serve(t, &server), upcoming)); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestLongPollEndsWithTheChange(t *testing.T) {
	var server fakecloud.GCP
	source := source(t, fakecloud.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("last_etag") != "" {
			go server.Set(preempted, "TRUE")
		}
		server.ServeHTTP(w, r)
	})), preempted)
	for _, want := range []string{"", "termination preempted"} {
		if _, got := fakecloud.Poll(t, source); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOddServers(t *testing.T) {
	for name, tt := range map[string]struct {
		path, watched string
		status        int
		body, want    string
	}{
		"no advance notices":  {upcoming, upcoming, 404, "", ""},
		"none yet":            {upcoming, upcoming, 503, `{"error": "no notifications have been received yet, try again later"}`, ""},
		"busy":                {upcoming, upcoming, 503, "", "failed: metadata upcoming-maintenance: status 503"},
		"behind GKE's server": {preempted, preempted, 404, "", "failed: metadata preempted: not found: in a GKE pod, set hostNetwork"},
		"another cloud":       {"name", upcoming, 404, "", "failed: metadata name: status 404"},
		"a web page":          {"name", upcoming, 200, "<html>", `failed: metadata name: "<html>" is not the name of a VM: check the endpoint`},
	} {
		mux := http.NewServeMux()
		mux.Handle("/", new(fakecloud.GCP))
		mux.HandleFunc("/computeMetadata/v1/instance/"+tt.path, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, tt.body, tt.status) })
		if _, got := fakecloud.Poll(t, source(t, fakecloud.Serve(t, mux), tt.watched)); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}
