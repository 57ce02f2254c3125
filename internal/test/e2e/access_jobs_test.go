//go:build realnifi

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/authorizer"
)

// This file has the jobs of a team, as the requests that its people send.

const (
	jobPatience = time.Minute
	jobPause    = 20 * time.Millisecond
)

// errRefused means that NiFi withheld something, as opposed to a job that went wrong.
var errRefused = errors.New("refused")

// A teammate sends requests with one person's certificate or token.
type teammate func(method, path, body string) (status int, answer string)

// call decodes the answer into out, which may be nil. It waits out a 409, which
// NiFi answers while a processor is still being validated or stopped.
func (who teammate) call(method, path, body string, out any) error {
	status, answer := who(method, path, body)
	for end := time.Now().Add(jobPatience); status == http.StatusConflict && time.Now().Before(end); {
		time.Sleep(jobPause)
		status, answer = who(method, path, body)
	}
	switch {
	case status == http.StatusForbidden:
		return fmt.Errorf("%s %s: %w", method, path, errRefused)
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %d %.300s", method, path, status, answer)
	case out == nil:
		return nil
	}
	return json.Unmarshal([]byte(answer), out)
}

// poll reads path into out until done reports true.
func (who teammate) poll(path string, out any, done func() bool) error {
	for end := time.Now().Add(jobPatience); time.Now().Before(end); time.Sleep(jobPause) {
		if err := who.call(http.MethodGet, path, "", out); err != nil || done() {
			return err
		}
	}
	return fmt.Errorf("GET %s: still %+v", path, out)
}

func (who teammate) create(path, component string) (id string, err error) {
	var made struct{ ID string }
	err = who.call(http.MethodPost, path, `{"revision":{"version":0},"component":`+component+`}`, &made)
	return made.ID, err
}

// A teamFlow is a team's process group and context, and the flow that its developer has built there.
type teamFlow struct {
	group, context, processor, connection string
	// witness may read everything. It supplies revisions, so that a refusal is that of the job's own request.
	witness teammate
}

// change sends the fields of a body with the present revision of what lies at path.
func (f *teamFlow) change(who teammate, method, path, action, fields string, out any) error {
	var now struct{ Revision struct{ Version int } }
	if err := f.witness.call(http.MethodGet, path, "", &now); err != nil {
		return fmt.Errorf("the witness: %s", err.Error())
	}
	return who.call(method, path+action, fmt.Sprintf(`{"revision":{"version":%d},%s}`, now.Revision.Version, fields), out)
}

// build makes a child group that uses the team's context. Each start of its processor queues a FlowFile.
func (f *teamFlow) build(who teammate) error {
	child, err := who.create("/process-groups/"+f.group+"/process-groups", `{"name":"Pipeline","position":{"x":0,"y":0},"parameterContext":{"id":"`+f.context+`"}}`)
	if err != nil {
		return err
	}
	in := "/process-groups/" + child
	if f.processor, err = who.create(in+"/processors", `{"type":"org.apache.nifi.processors.standard.GenerateFlowFile","name":"Source","position":{"x":0,"y":0},
		"config":{"schedulingPeriod":"1 hour","properties":{"File Size":"#{size}"}}}`); err != nil {
		return err
	}
	funnel, err := who.create(in+"/funnels", `{"position":{"x":0,"y":300}}`)
	if err != nil {
		return err
	}
	f.connection, err = who.create(in+"/connections", fmt.Sprintf(`{"source":{"id":%q,"groupId":%[3]q,"type":"PROCESSOR"},
		"destination":{"id":%[2]q,"groupId":%[3]q,"type":"FUNNEL"},"selectedRelationships":["success"]}`, f.processor, funnel, child))
	return err
}

// seeCanvas counts a box without a name as refused, since /flow shows everybody those.
func (f *teamFlow) seeCanvas(who teammate) error {
	var seen struct{ Permissions struct{ CanRead bool } }
	err := who.call(http.MethodGet, "/flow/process-groups/"+f.group, "", &seen)
	if err == nil && !seen.Permissions.CanRead {
		return fmt.Errorf("the canvas has no names: %w", errRefused)
	}
	return err
}

func (f *teamFlow) readSettings(who teammate) error {
	return who.call(http.MethodGet, "/processors/"+f.processor, "", nil)
}

func (f *teamFlow) readParameters(who teammate) error {
	return who.call(http.MethodGet, "/parameter-contexts/"+f.context, "", nil)
}

func (f *teamFlow) edit(who teammate) error {
	return f.change(who, http.MethodPut, "/processors/"+f.processor, "", `"component":{"id":"`+f.processor+`","config":{"comments":"edited"}}`, nil)
}

func (f *teamFlow) addLabel(who teammate) error {
	_, err := who.create("/process-groups/"+f.group+"/labels", `{"position":{"x":0,"y":0}}`)
	return err
}

// processorStatus is what the jobs wait for in /flow/processors/ID/status.
type processorStatus struct {
	ProcessorStatus struct {
		AggregateSnapshot struct {
			RunStatus         string
			ActiveThreadCount int
		}
	}
}

func (f *teamFlow) awaitStopped() error {
	var status processorStatus
	now := &status.ProcessorStatus.AggregateSnapshot
	return f.witness.poll("/flow/processors/"+f.processor+"/status", &status, func() bool { return now.RunStatus == "Stopped" && now.ActiveThreadCount == 0 })
}

// startAndStop leaves a FlowFile in the queue.
func (f *teamFlow) startAndStop(who teammate) error {
	if err := f.awaitStopped(); err != nil {
		return err
	}
	if err := f.change(who, http.MethodPut, "/processors/"+f.processor, "/run-status", `"state":"RUNNING"`, nil); err != nil {
		return err
	}
	var queue struct {
		Status struct{ AggregateSnapshot struct{ FlowFilesQueued int } }
	}
	err := f.witness.poll("/connections/"+f.connection, &queue, func() bool { return queue.Status.AggregateSnapshot.FlowFilesQueued > 0 })
	return errors.Join(err, f.change(who, http.MethodPut, "/processors/"+f.processor, "/run-status", `"state":"STOPPED"`, nil), f.awaitStopped())
}

// A queueRequest is a listing or a drop, which NiFi works on in the background.
type queueRequest struct {
	ID                string
	Finished          bool
	FlowFileSummaries []struct{ UUID, ClusterNodeID string }
}

func (f *teamFlow) askQueue(who teammate, kind string) (queueRequest, error) {
	var answer map[string]queueRequest
	path, key := "/flowfile-queues/"+f.connection+"/"+kind+"-requests", kind+"Request"
	if err := who.call(http.MethodPost, path, "", &answer); err != nil {
		return queueRequest{}, err
	}
	path += "/" + answer[key].ID
	err := who.poll(path, &answer, func() bool { return answer[key].Finished })
	return answer[key], errors.Join(err, who.call(http.MethodDelete, path, "", nil))
}

func (f *teamFlow) downloadContent(who teammate) error {
	listing, err := f.askQueue(who, "listing")
	if err != nil {
		return err
	} else if len(listing.FlowFileSummaries) == 0 {
		return errors.New("the queue is empty")
	}
	first := listing.FlowFileSummaries[0]
	return who.call(http.MethodGet, "/flowfile-queues/"+f.connection+"/flowfiles/"+first.UUID+"/content?clusterNodeId="+first.ClusterNodeID, "", nil)
}

func (f *teamFlow) emptyQueue(who teammate) error {
	_, err := f.askQueue(who, "drop")
	return err
}

// searchProvenance counts a search that finds nothing as refused, since NiFi leaves out what one may not see.
func (f *teamFlow) searchProvenance(who teammate) error {
	var answer struct {
		Provenance struct {
			ID       string
			Finished bool
			Results  struct{ ProvenanceEvents []struct{ ID string } }
		}
	}
	search := &answer.Provenance
	query := `{"provenance":{"request":{"maxResults":10,"searchTerms":{"ProcessorID":{"value":"` + f.processor + `","inverse":false}}}}}`
	if err := who.call(http.MethodPost, "/provenance", query, &answer); err != nil {
		return err
	}
	path := "/provenance/" + search.ID
	err := errors.Join(who.poll(path, &answer, func() bool { return search.Finished }), who.call(http.MethodDelete, path, "", nil))
	if err == nil && len(search.Results.ProvenanceEvents) == 0 {
		return fmt.Errorf("no events: %w", errRefused)
	}
	return err
}

func (f *teamFlow) changeParameter(who teammate) error {
	var answer struct {
		Request struct {
			RequestID, FailureReason string
			Complete                 bool
		}
	}
	context, size := "/parameter-contexts/"+f.context, fmt.Sprint(1+time.Now().UnixMilli()%1000, " B")
	fields := fmt.Sprintf(`"id":%q,"component":{"id":%[1]q,"parameters":[{"parameter":{"name":"size","sensitive":false,"value":%q}}],"inheritedParameterContexts":%s}`,
		f.context, size, f.inheritedContexts())
	if err := f.change(who, http.MethodPost, context, "/update-requests", fields, &answer); err != nil {
		return err
	}
	path := context + "/update-requests/" + answer.Request.RequestID
	err := who.poll(path, &answer, func() bool { return answer.Request.Complete })
	if answer.Request.FailureReason != "" {
		return errors.New(answer.Request.FailureReason)
	}
	return errors.Join(err, who.call(http.MethodDelete, path, "", nil))
}

// inheritedContexts must be repeated in an update, which otherwise ends the inheritance.
func (f *teamFlow) inheritedContexts() json.RawMessage {
	var context struct {
		Component struct{ InheritedParameterContexts json.RawMessage }
	}
	_ = f.witness.call(http.MethodGet, "/parameter-contexts/"+f.context, "", &context) // the update reports what is missing
	return context.Component.InheritedParameterContexts
}

// A teamJob is something that a role is for. Each role does the jobs of those before it.
type teamJob struct {
	name string
	from authorizer.Role
	do   func(*teamFlow, teammate) error
}

var teamRoles = []authorizer.Role{authorizer.RoleViewer, authorizer.RoleOperator, authorizer.RoleDeveloper}

// teamJobs has the start before the jobs that need a FlowFile.
var teamJobs = []teamJob{
	{"see the canvas", authorizer.RoleViewer, (*teamFlow).seeCanvas},
	{"read settings", authorizer.RoleViewer, (*teamFlow).readSettings},
	{"read parameters", authorizer.RoleViewer, (*teamFlow).readParameters},
	{"add a component", authorizer.RoleDeveloper, (*teamFlow).addLabel},
	{"edit a processor", authorizer.RoleDeveloper, (*teamFlow).edit},
	{"start and stop", authorizer.RoleOperator, (*teamFlow).startAndStop},
	{"download content", authorizer.RoleDeveloper, (*teamFlow).downloadContent},
	{"search provenance", authorizer.RoleDeveloper, (*teamFlow).searchProvenance},
	{"empty the queue", authorizer.RoleDeveloper, (*teamFlow).emptyQueue},
	{"change a parameter", authorizer.RoleDeveloper, (*teamFlow).changeParameter},
}

func (j teamJob) isFor(role authorizer.Role) bool {
	return slices.Index(teamRoles, role) >= slices.Index(teamRoles, j.from)
}

// want tries the job, and fails the test unless it is done or refused as given.
func (j teamJob) want(t *testing.T, allowed bool, f *teamFlow, who teammate, what string) {
	t.Helper()
	if err := j.do(f, who); allowed && err != nil || !allowed && !errors.Is(err, errRefused) {
		t.Errorf("%s: %s: got %v, want allowed = %t", what, j.name, err, allowed)
	}
}
