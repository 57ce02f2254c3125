package testcluster

import "net/http"

// SetRunStatus orders one processor to be RUNNING or STOPPED, or to RUN_ONCE.
func (v Canvas) SetRunStatus(p Component, state string) {
	v.tb.Helper()
	check(v.tb, v.cluster.setRunStatus(feed{processor: p.ID}, state))
}

// Empty drops every FlowFile in the group and below it, and waits until they are gone.
func (v Canvas) Empty() {
	v.tb.Helper()
	check(v.tb, v.cluster.insist(http.MethodPost, "/process-groups/"+v.ID+"/empty-all-connections-requests", nil, nil))
	_, err := v.cluster.awaitHoldings(v.ID, "empty queues", func(h holding) bool { return h.FlowFiles == 0 })
	check(v.tb, err)
}

// Delete stops, empties and deletes the group.
func (v Canvas) Delete() {
	v.tb.Helper()
	check(v.tb, v.cluster.removeGroup(v.ID))
}

// Count makes [Cluster.Generated] include what a source creates, and
// [Cluster.StopGenerators] stop the group.
func (v Canvas) Count(source Component) {
	v.cluster.feeds = append(v.cluster.feeds, feed{group: v.ID, processor: source.ID})
}
