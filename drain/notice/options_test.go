package notice_test

import (
	"errors"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
)

// maintenance is a Health message, issued now, about an event that is a day away.
func maintenance(node, code, status string) string {
	return fakeaws.Health("i-"+node, code, status, time.Now(), time.Now().Add(24*time.Hour))
}

func TestAdvisoriesAndRebootsAreOnlyReportedByDefault(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		for range 3 {
			w.queue.Send(fakeaws.Rebalance("i-nifi-1", time.Now()), maintenance("nifi-2", fakeaws.Reboot, "upcoming"))
			w.untilAcknowledged(time.Second)
		}
		w.want("events", len(w.eventsOf("")), 2)
		w.want("reports", len(w.eventsOf(notice.EventNoticed)), 2)
		w.want("writes", len(w.allWrites()), 0)
	})
}

func TestAdvisoryCanRemove(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{Advisories: notice.Remove})
		w.queue.Send(fakeaws.Rebalance("i-nifi-1", time.Now()))
		w.untilAcknowledged(15 * time.Second)
		w.wantDrained("nifi-1")
	})
}

func TestRebootOffloadsButOnlyATerminationDeletes(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{Reboots: notice.Offload})
		w.queue.Send(maintenance("nifi-1", fakeaws.Reboot, "upcoming"))
		w.untilAcknowledged(15 * time.Second)
		w.queue.Send(fakeaws.Rebalance("i-nifi-1", time.Now()))
		w.pass(time.Minute)
		w.wantWrites("nifi-1", "DISCONNECTING", "OFFLOADING")

		w.scaleIn("nifi-1")
		w.untilAcknowledged(5 * time.Second)
		w.wantDrained("nifi-1")
		w.wantOutcomes(notice.OutcomeOffloaded, notice.OutcomeDrained)
	})
}

func TestWithdrawalReconnectsWhatWeDisconnected(t *testing.T) {
	for name, wait := range map[string]time.Duration{"during the offload": 10 * time.Second, "hours after it": 5 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.slow("nifi-1", time.Minute)
				w.start(notice.Options{Reboots: notice.Offload})
				upcoming := maintenance("nifi-1", fakeaws.Reboot, "upcoming")
				w.queue.Send(upcoming)
				w.pass(wait)
				w.queue.Send(maintenance("nifi-1", fakeaws.Reboot, "closed"))
				w.untilAcknowledged(2 * time.Minute)
				w.queue.Send(upcoming) // a late copy
				w.pass(time.Minute)
				w.wantWrites("nifi-1", "DISCONNECTING", "OFFLOADING", "CONNECTING")
				w.want("state", w.cluster.Node("nifi-1").Status().State, nifi.Connected)
				w.only(notice.EventWithdrawn)
				w.want("withdrawn outcomes", w.handler.Stats().Outcomes[notice.OutcomeWithdrawn], int64(1))
			})
		})
	}
}

func TestWithdrawalLeavesANodeThatSomeoneElseDisconnected(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		_, err := w.client.DisconnectNode(w.Context(), w.cluster.Node("nifi-1").Status().ID)
		w.must(err)
		w.slow("nifi-1", time.Minute)
		w.start(notice.Options{})
		w.queue.Send(maintenance("nifi-1", fakeaws.Retirement, "upcoming"))
		w.pass(10 * time.Second)
		w.queue.Send(maintenance("nifi-1", fakeaws.Retirement, "closed"))
		w.pass(5 * time.Minute)
		w.wantWrites("nifi-1", "DISCONNECTING", "OFFLOADING")
		w.wantOutcomes(notice.OutcomeWithdrawn)
		w.want("messages", w.queue.Len(), 0)
	})
}

func TestDrainOutlastsWhatIsNoWithdrawal(t *testing.T) {
	for name, disturb := range map[string]func(*world){
		"another notice remains": func(w *world) {
			w.scaleIn("nifi-1")
			w.queue.Send(maintenance("nifi-1", fakeaws.Retirement, "closed"))
		},
		"the withdrawal is older": func(w *world) {
			w.queue.Send(fakeaws.Health("i-nifi-1", fakeaws.Retirement, "closed", time.Now().Add(-time.Minute), time.Now()))
		},
		"polls fail": func(w *world) { w.queue.Fail(errors.New("unavailable")) },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.slow("nifi-1", time.Minute)
				w.start(notice.Options{})
				w.queue.Send(maintenance("nifi-1", fakeaws.Retirement, "upcoming"))
				w.pass(10 * time.Second)
				disturb(w)
				w.pass(2 * time.Minute)
				w.wantDrained("nifi-1")
			})
		})
	}
}

func TestWithdrawalThatOvertakesItsNotice(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		upcoming := maintenance("nifi-1", fakeaws.Retirement, "upcoming")
		w.pass(time.Minute)
		w.queue.Send(maintenance("nifi-1", fakeaws.Retirement, "closed"), upcoming)
		w.pass(time.Minute)
		w.want("messages", w.queue.Len(), 0)
		w.want("requests to NiFi", len(w.cluster.Requests()), 0)

		w.queue.Send(maintenance("nifi-1", fakeaws.Retirement, "upcoming")) // scheduled anew
		w.untilAcknowledged(15 * time.Second)
		w.wantDrained("nifi-1")
	})
}

func TestLeadPutsOffDistantMaintenance(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.start(notice.Options{Lead: time.Hour})
		w.retire("nifi-1", 2*time.Hour)
		w.retire("nifi-2", 2*time.Hour)
		start := time.Now().Add(time.Hour)
		w.pass(time.Minute)
		w.want("reports", len(w.eventsOf(notice.EventNoticed)), 2)
		w.scaleIn("nifi-2")
		w.untilState(15*time.Second, "nifi-2", "")
		w.cluster.ClearRequests()
		w.pass(58 * time.Minute)
		w.want("requests while waiting", len(w.cluster.Requests()), 0)
		w.want("receives", w.queue.Receives(), []int{1})
		w.untilAcknowledged(2 * time.Minute)
		w.want("time of the disconnect", w.when("nifi-1", "DISCONNECTING"), start)
		w.wantDrained("nifi-1", "nifi-2")
	})
}

func TestShortLeadDoesNotDelayASpotWarning(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{Lead: time.Minute})
		w.queue.Send(fakeaws.Spot("i-nifi-1", time.Now()))
		w.untilAcknowledged(15 * time.Second)
		w.wantDrained("nifi-1")
	})
}
