package azure_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/azure"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
)

const vm, neighbour = fakecloud.AzureVM, "flows_40"

var soon = time.Date(2027, 3, 2, 4, 10, 0, 0, time.UTC)

func watch(t *testing.T, opts azure.MetadataOptions) (*fakecloud.Azure, notice.Source) {
	t.Helper()
	service := new(fakecloud.Azure)
	metadata, err := azure.NewMetadata(fakecloud.Serve(t, service)+"/metadata/scheduledevents", opts)
	if err != nil {
		t.Fatal(err)
	}
	return service, metadata.Sources()[0]
}

func TestWhatEachEventMeans(t *testing.T) {
	for eventType, want := range map[string]string{
		"Preempt": "termination e", "Terminate": "termination e", "Redeploy": "termination e",
		"Reboot": "reboot e", "Freeze": "", "SomethingNew": "advisory e",
	} {
		service, source := watch(t, azure.MetadataOptions{})
		service.Show(fakecloud.Scheduled("other", eventType, soon, neighbour), fakecloud.Scheduled("e", eventType, soon, neighbour, strings.ToUpper(vm)))
		notices, got := fakecloud.Poll(t, source)
		if got != want {
			t.Errorf("%s: got %q, want %q", eventType, got, want)
		}
		for _, n := range notices {
			if n.Machine != vm || !n.Deadline.Equal(soon) || n.Hook != nil {
				t.Errorf("%s: %+v", eventType, n)
			}
		}
	}
}

func TestStartedEventIsOverdue(t *testing.T) {
	service, source := watch(t, azure.MetadataOptions{})
	service.Show(fakecloud.Scheduled("e", "Reboot", soon, vm))
	fakecloud.Poll(t, source)
	service.Show(fakecloud.Event{ID: "e", Type: "Reboot", Status: "Started", Resources: []string{vm}})
	if notices, got := fakecloud.Poll(t, source); got != "reboot e" || notices[0].Deadline.IsZero() || notices[0].Deadline.After(time.Now()) {
		t.Errorf("got %q with %+v", got, notices)
	}
}

func TestAVMThatIsBackFromARedeployIsLeftAlone(t *testing.T) {
	service, source := watch(t, azure.MetadataOptions{})
	service.Show(fakecloud.Event{ID: "e", Type: "Redeploy", Status: "Started", Resources: []string{vm}},
		fakecloud.Event{ID: "f", Type: "Preempt", Status: "Started", Resources: []string{vm}})
	for range 2 {
		if _, got := fakecloud.Poll(t, source); got != "termination f" {
			t.Errorf("got %q", got)
		}
	}
}

func TestEventWithoutATimeStillDrains(t *testing.T) {
	service, source := watch(t, azure.MetadataOptions{})
	service.Show(fakecloud.Event{ID: "e", Type: "Preempt", Status: "Scheduled", Resources: []string{vm}, NotBefore: "soon"})
	if _, got := fakecloud.Poll(t, source); got != "termination e; unreadable" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAGoodReplyWithdraws(t *testing.T) {
	service, source := watch(t, azure.MetadataOptions{})
	service.Show(fakecloud.Scheduled("e", "Terminate", soon, vm))
	fakecloud.Poll(t, source)
	for _, body := range []string{"<html>", "null", "{}", `{"error":"busy"}`, `{"Events":[`, `{"Events":{}}`, `{"Events":[]}` + strings.Repeat(" ", 1<<20)} {
		service.Garble(body)
		if _, got := fakecloud.Poll(t, source); got != "unreadable" && !strings.HasSuffix(got, "more than 65536 bytes") {
			t.Errorf("%.20s: got %q", body, got)
		}
	}
	service.Show()
	if _, got := fakecloud.Poll(t, source); got != "withdrawal e" {
		t.Errorf("got %q", got)
	}
}

func TestApproval(t *testing.T) {
	alone, shared := fakecloud.Scheduled("e", "Terminate", soon, vm), fakecloud.Scheduled("e", "Terminate", soon, vm, neighbour)
	maintenance := fakecloud.Scheduled("e", "Redeploy", soon, vm)
	requested := maintenance
	requested.Source = "User"
	for name, tt := range map[string]struct {
		noticed, atRelease       fakecloud.Event
		notAsked, unsafe, wantIt bool
	}{
		"a deletion":                 {noticed: alone, atRelease: alone, wantIt: true},
		"a user's redeployment":      {noticed: requested, atRelease: requested, wantIt: true},
		"the platform's maintenance": {noticed: maintenance, atRelease: maintenance},
		"not asked to":               {noticed: alone, atRelease: alone, notAsked: true},
		"data remains":               {noticed: alone, atRelease: alone, unsafe: true},
		"shared with another VM":     {noticed: shared, atRelease: shared},
		"shared meanwhile":           {noticed: alone, atRelease: shared},
		"another VM's by now":        {noticed: alone, atRelease: fakecloud.Scheduled("e", "Terminate", soon, neighbour)},
		"replaced by another event":  {noticed: alone, atRelease: fakecloud.Scheduled("f", "Terminate", soon, vm)},
	} {
		service, source := watch(t, azure.MetadataOptions{Approve: !tt.notAsked})
		service.Show(tt.noticed)
		notices, _ := fakecloud.Poll(t, source)
		service.Show(tt.atRelease)
		if hook := notices[0].Hook; hook != nil {
			if err := hook.Release(t.Context(), !tt.unsafe); err != nil && !errors.Is(err, notice.ErrSettled) {
				t.Errorf("%s: %v", name, err)
			}
		}
		if got := service.Approved(); slices.Equal(got, []string{"e"}) != tt.wantIt || len(got) > 1 {
			t.Errorf("%s: approved %q", name, got)
		}
	}
}
