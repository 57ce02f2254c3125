package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Every field that the simulator sends must be in NiFi's answer, with the same
// value. These lists say what more is asked, and what less.
var (
	// required fields must also be in the simulator's answer if they are in NiFi's.
	required = strings.Fields(`
		about version cluster nodes node nodeId address apiPort status roles events
		heartbeat nodeStartTime queued flowFilesQueued bytesQueued activeThreadCount runningCount activeRemotePortCount
		terminatedThreadCount statelessActiveThreadCount allowRemoteAccess
		clusterSummary clustered connectedToCluster connectedNodeCount totalNodeCount controllerStatus
		processGroupStatus aggregateSnapshot nodeSnapshots statusSnapshot snapshot name canRead canWrite
		connectionStatusSnapshots processGroupStatusSnapshots processGroupStatusSnapshot
		systemDiagnostics contentRepositoryStorageUsage freeSpaceBytes totalSpaceBytes
		processGroupFlow breadcrumb parentBreadcrumb parentGroupId resources identifier anonymous
		controllerPermissions tenantsPermissions policiesPermissions systemPermissions
		id clientId permissions component identity configurable users userGroups accessPolicies resource action
		componentReference parameterContexts inheritedParameterContexts parameterProviderConfiguration`)

	// volatile fields depend on the machine, the moment or an election. Only their types are compared.
	volatile = strings.Fields(`
		address apiPort roles events generated currentTime statsLastRefreshed timezone activeThreadCount terminatedThreadCount stoppedCount
		freeSpaceBytes totalSpaceBytes usedSpaceBytes labelValues`)

	// heartbeatFields of a member are volatile too, and there only while the coordinator holds a heartbeat.
	heartbeatFields = strings.Fields(`heartbeat nodeStartTime queued flowFilesQueued bytesQueued activeThreadCount`)
)

var (
	uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// chance matches the parts of an error that differ between equal clusters.
	chance = regexp.MustCompile(`^Node \S+ is unable|Failed to connect to \S+`)
	tag    = regexp.MustCompile(`<[^>]*>`)
	number = regexp.MustCompile(`\d+`)
)

// A comparison of NiFi's answer with the simulator's, both in the simulator's names.
type comparison struct {
	names    *dictionary
	problems []error
}

func compare(recorded, simulated exchange, names *dictionary) error {
	c := comparison{names: names}
	mediaType := func(x exchange) string { return strings.Split(x.ContentType, ";")[0] }
	text := names.toSimulated(recorded.Text)
	switch {
	case recorded.Status != simulated.Status, mediaType(recorded) != mediaType(simulated):
		c.differ("the answer", fmt.Sprint(recorded.Status, " ", recorded.ContentType, " ", text), fmt.Sprint(simulated.Status, " ", simulated.ContentType, " ", simulated.Text))
	case mediaType(recorded) == "text/html":
		// The simulator's pages are shorter, so each of their phrases is looked for.
		for _, phrase := range tag.Split(simulated.Text, -1) {
			if !strings.Contains(text, strings.TrimSpace(phrase)) {
				c.differ("the page", text, phrase)
			}
		}
	case c.plain(text) != c.plain(simulated.Text):
		c.differ("the text", text, simulated.Text)
	case recorded.JSON != nil || simulated.JSON != nil:
		var want, got any
		if err := errors.Join(json.Unmarshal([]byte(names.toSimulated(string(recorded.JSON))), &want), json.Unmarshal(simulated.JSON, &got)); err != nil {
			return err
		}
		c.value("", want, got)
	}
	return errors.Join(c.problems...)
}

func (c *comparison) differ(what string, recorded, simulated any) {
	c.problems = append(c.problems, fmt.Errorf("%s: NiFi has %#v, the simulator %#v", what, recorded, simulated))
}

// plain blanks out what cannot be equal: chance, and ids that were never paired.
func (c *comparison) plain(s string) string {
	return uuid.ReplaceAllStringFunc(chance.ReplaceAllString(strings.TrimSpace(s), "…"), func(id string) string {
		if slices.Contains(c.names.simulated, id) {
			return id
		}
		return "UNPAIRED"
	})
}

func (c *comparison) value(path string, want, got any) {
	if reflect.TypeOf(want) != reflect.TypeOf(got) {
		c.differ(path, want, got)
		return
	}
	switch want := want.(type) {
	case map[string]any:
		c.object(path, want, got.(map[string]any))
	case []any:
		c.list(path, c.byKey(want), c.byKey(got.([]any)))
	case string:
		if c.plain(want) != c.plain(got.(string)) {
			c.differ(path, want, got)
		}
	default:
		if want != got {
			c.differ(path, want, got)
		}
	}
}

func (c *comparison) object(path string, want, got map[string]any) {
	isMember := got["roles"] != nil
	bothBeat := want["heartbeat"] != nil && got["heartbeat"] != nil
	for _, key := range keys(want, got) {
		ofHeartbeat := isMember && slices.Contains(heartbeatFields, key)
		switch {
		case ofHeartbeat && !bothBeat, got[key] == nil && !slices.Contains(required, key):
		case key == "revision" && c.predates(got):
		case ofHeartbeat, slices.Contains(volatile, key):
			if reflect.TypeOf(want[key]) != reflect.TypeOf(got[key]) {
				c.differ(path+"."+key, want[key], got[key])
			}
		case c.predates(got) && (key == "users" || key == "userGroups"):
		default:
			c.value(path+"."+key, want[key], got[key])
		}
	}
}

func (c *comparison) list(path string, want, got map[string]any) {
	for _, key := range keys(want, got) {
		c.value(path+"["+key+"]", want[key], got[key])
	}
}

// byKey undoes a list's arbitrary order, and leaves out what the scenario did
// not make: the real cluster has a past, which the simulated one lacks.
func (c *comparison) byKey(list []any) map[string]any {
	keyed := map[string]any{}
	for i, element := range list {
		if object, _ := element.(map[string]any); keyOf(object) == "" {
			keyed[fmt.Sprint(i)] = element
		} else if !c.predates(object) {
			keyed[keyOf(object)] = element
		}
	}
	return keyed
}

func (c *comparison) predates(object map[string]any) bool {
	return strings.Contains(c.plain(keyOf(object)), "UNPAIRED")
}

func keyOf(object map[string]any) string {
	for _, field := range []string{"id", "nodeId", "identifier"} {
		if key, ok := object[field].(string); ok {
			return key
		}
	}
	return ""
}

func keys(a, b map[string]any) []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(all)
	return slices.Compact(all)
}

// events returns the node events in some answers, without their numbers.
func events(exchanges []exchange) []string {
	type node struct {
		Events []struct{ Category, Message string }
	}
	var found []string
	for _, x := range exchanges {
		var answer struct {
			Node    node
			Cluster struct{ Nodes []node }
		}
		_ = json.Unmarshal(x.JSON, &answer) // Other answers have no events.
		for _, n := range append(answer.Cluster.Nodes, answer.Node) {
			for _, event := range n.Events {
				found = append(found, event.Category+" "+number.ReplaceAllString(event.Message, "N"))
			}
		}
	}
	return found
}
