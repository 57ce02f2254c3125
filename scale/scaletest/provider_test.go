package scaletest_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/scaletest"
)

func TestReplacingANodeLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := nifitest.NewForTest(t, nifitest.Config{Version: "1.28.1"})
		cluster.Node("nifi-2").Enqueue(5000)
		provider := scaletest.NewProvider(cluster)
		client, err := cluster.Client()
		if err != nil {
			t.Fatal(err)
		}

		scaler := scale.New(client, provider, scale.Options{Admit: authorizer.Admit(client)})
		_, err = scaler.Run(t.Context(), provider.Wanted("nifi-0", "nifi-1", "nifi-3"))
		if ledger := cluster.Ledger(); err != nil || ledger.Lost+ledger.Held["nifi-2"] > 0 {
			t.Errorf("Run() = %v, with the FlowFiles %+v", err, ledger)
		}
		if want := []string{"start nifi-3", "stop nifi-2 empty"}; !slices.Equal(provider.Calls(), want) {
			t.Errorf("calls = %q, want %q", provider.Calls(), want)
		}
	})
}

func TestFalseClaimOfEmptinessShowsAsLoss(t *testing.T) {
	cluster := nifitest.NewForTest(t, nifitest.Config{})
	cluster.Node("nifi-0").Enqueue(7)
	provider := scaletest.NewProvider(cluster)
	listed, err := provider.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// The first request is about a process that started earlier than the listed one.
	for i, instance := range []scale.Instance{{Name: "nifi-0"}, listed[0]} {
		err := provider.Stop(t.Context(), scale.StopRequest{Instance: instance, Empty: true})
		if lost, want := cluster.Ledger().Lost, int64(7*i); err != nil || lost != want {
			t.Errorf("Stop() = %v, and %d FlowFiles are lost, want %d", err, lost, want)
		}
	}
}
