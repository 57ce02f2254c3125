package contract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestSimulatorReplay(t *testing.T) {
	forEach(t, func(t *testing.T, version string, sc scenario) {
		if _, err := replay(t, load(t, version, sc.name), nil); err != nil {
			t.Error(err)
		}
	})
}

// Which events a node has depends on timing and on the cluster's past, so they
// are compared as a vocabulary: the simulator says nothing that NiFi never did.
func TestSimulatorUsesNiFisWordsForEvents(t *testing.T) {
	for _, version := range versions {
		synctest.Test(t, func(t *testing.T) {
			var recorded, simulated []string
			for _, sc := range scenarios {
				r := load(t, version, sc.name)
				for _, s := range r.steps {
					recorded = append(recorded, events(s.Exchanges)...)
				}
				answers, _ := replay(t, r, nil) // TestSimulatorReplay reports the error.
				simulated = append(simulated, events(answers)...)
			}
			slices.Sort(simulated)
			for _, event := range slices.Compact(simulated) {
				if !slices.Contains(recorded, event) {
					t.Errorf("NiFi %s never said %q", version, event)
				}
			}
			if len(simulated) == 0 {
				t.Error("the simulator reported no events")
			}
		})
	}
}

// TestReplayNoticesAWrongAnswer changes each of the simulator's errors in turn,
// and some of its fields.
func TestReplayNoticesAWrongAnswer(t *testing.T) {
	if testing.Short() {
		t.Skip("it replays each scenario many times")
	}
	forEach(t, func(t *testing.T, version string, sc scenario) {
		r := load(t, version, sc.name)
		answers, err := replay(t, r, nil)
		if err != nil {
			t.Fatal(err)
		}
		for name, mutate := range mutations(answers) {
			if _, err := replay(t, r, mutate); err == nil {
				t.Errorf("the replay passed with %s", name)
			}
		}
	})
}

func mutations(answers []exchange) map[string]func(*exchange) {
	all := map[string]func(*exchange){}
	for _, answer := range answers {
		if answer.Status < http.StatusBadRequest {
			continue
		}
		where := func(change func(*exchange)) func(*exchange) {
			return func(x *exchange) {
				if x.Status == answer.Status && x.Text == answer.Text {
					change(x)
				}
			}
		}
		all["another status for "+answer.Text] = where(func(x *exchange) { x.Status++ })
		all["another text than "+answer.Text] = where(func(x *exchange) { x.Text = "Sorry. " + x.Text })
	}
	for from, to := range map[string]string{
		`"status":"OFFLOADING"`: `"status":"OFFLOADED"`,
		`"status":"CONNECTING"`: `"status":"CONNECTED"`,
		`"flowFilesQueued":600`: `"flowFilesQueued":400`,
		`"nodeSnapshots"`:       `"nodes"`,
		`"version":1`:           `"version":"1"`,
		`"canRead":false`:       `"canRead":true`,
		`,"configurable":true`:  ``,
	} {
		if slices.ContainsFunc(answers, func(x exchange) bool { return bytes.Contains(x.JSON, []byte(from)) }) {
			all[to+" for "+from] = func(x *exchange) { x.JSON = bytes.ReplaceAll(x.JSON, []byte(from), []byte(to)) }
		}
	}
	return all
}

// A replayer sends recorded requests to the simulator.
type replayer struct {
	*simulatedStage
	mutate func(*exchange)
	names  dictionary
}

// replay returns the simulator's answers up to the first that differs from NiFi's.
func replay(t *testing.T, r recording, mutate func(*exchange)) ([]exchange, error) {
	t.Helper()
	p := &replayer{simulatedStage: newSimulatedStage(t, r.Version), mutate: mutate}
	p.names.bind(r.RootID, p.found.RootID)
	p.names.bind(unknownID, unknownID)
	for i, m := range r.Members {
		p.names.bind(m.ID, p.found.Members[i].ID)
		p.names.bind(m.Identity, p.found.Members[i].Identity)
		p.names.bind(m.Address, p.found.Members[i].Address)
		p.names.bind(m.node().Host()+":9", p.found.Members[i].node().Host()+":9")
	}
	var answers []exchange
	for n, s := range r.steps {
		if s.Action != nil {
			a := strings.Split(p.names.toSimulated(strings.Join(s.Action, "\n")), "\n")
			p.names.bind(s.Made, p.perform(a))
		}
		for i, recorded := range s.Exchanges {
			if recorded.isSummary() && i < len(s.Exchanges)-1 {
				continue // The client's probes show what a node has heard so far, which is a matter of timing.
			}
			answer, err := p.repeat(s, recorded)
			if err != nil {
				return answers, fmt.Errorf("step %d, %v:\n%w", n+1, recorded, err)
			}
			answers = append(answers, answer)
		}
	}
	return answers, nil
}

// repeat sends a request once, or, for a state that was awaited, until the
// simulator is in that state too. Time only moves forward, so it must pass
// through NiFi's states in NiFi's order.
func (p *replayer) repeat(s step, recorded exchange) (exchange, error) {
	for start := time.Now(); ; time.Sleep(pollPause + time.Since(start)/4) {
		answer, err := p.send(s.Identity, recorded)
		if err == nil {
			p.learn(recorded, answer)
			err = compare(recorded, answer, &p.names)
		}
		if err == nil || !s.Awaited || time.Since(start) > patience {
			return answer, err
		}
	}
}

func (p *replayer) send(identity string, recorded exchange) (exchange, error) {
	translate, header := p.names.toSimulated, map[string]string{}
	for name, value := range recorded.Header {
		header[name] = translate(value)
	}
	request := newRequest(p.t, translate(recorded.Node), recorded.Method, translate(recorded.Target), translate(recorded.Body), header)
	answer, err := capture(p.connect(identity), request)
	if p.mutate != nil {
		p.mutate(&answer)
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return answer, nil
	}
	return answer, err
}

// learn pairs the ids or tokens that the two have just made.
func (p *replayer) learn(recorded, simulated exchange) {
	made := func(x exchange) string {
		var entity struct{ ID string }
		_ = json.Unmarshal(x.JSON, &entity) // A token is plain text.
		return cmp.Or(entity.ID, x.Text)
	}
	if recorded.Status == http.StatusCreated && simulated.Status == http.StatusCreated {
		p.names.bind(made(recorded), made(simulated))
	}
	// A user that the action "grant" has made shows its id only in a search.
	if id := onlyUserFound(recorded); !slices.Contains(p.names.recorded, id) && onlyUserFound(simulated) != "" {
		p.names.bind(id, onlyUserFound(simulated))
	}
}

func onlyUserFound(x exchange) (id string) {
	var found struct{ Users []struct{ ID string } }
	if !strings.Contains(x.Target, "/search-results") || json.Unmarshal(x.JSON, &found) != nil || len(found.Users) != 1 {
		return ""
	}
	return found.Users[0].ID
}

// A dictionary pairs NiFi's ids, addresses and tokens with the simulator's.
type dictionary struct {
	recorded, simulated []string
}

func (d *dictionary) bind(recorded, simulated string) {
	if recorded != "" {
		d.recorded, d.simulated = append(d.recorded, recorded), append(d.simulated, simulated)
	}
}

func (d *dictionary) toSimulated(s string) string {
	for i, name := range d.recorded {
		s = strings.ReplaceAll(s, name, d.simulated[i])
	}
	return s
}
