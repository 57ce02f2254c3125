package nifi

import (
	"context"
	"fmt"
	"net/url"
	"slices"
)

// ConnectionEnds are the ids of what a connection connects.
type ConnectionEnds struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
}

// Wiring returns the ends of every connection in the flow, by its id. The flow's
// status gives the ends only by name, and names repeat, so this reads them from
// the labels of a metric that each connection has.
//
// Endpoint: GET /flow/metrics/json. Needs read on /flow.
func (c *Client) Wiring(ctx context.Context) (map[string]ConnectionEnds, error) {
	var reply metricsReply
	query := url.Values{"includedRegistries": {"NIFI"}, "sampleName": {"nifi_backpressure_enabled"}}
	if err := c.do(ctx, get("/flow/metrics/json", needsFlow).withQuery(query), &reply); err != nil {
		return nil, fmt.Errorf("read the flow's connections: %w", err)
	}
	wiring := make(map[string]ConnectionEnds, len(reply.Samples))
	for _, sample := range reply.Samples {
		wiring[sample.label("component_id")] = sample.ends()
	}
	return wiring, nil
}

type metricsReply struct {
	Samples []metricSampleJSON `json:"samples"`
}

func (r *metricsReply) check() error {
	return require(r.Samples != nil && !slices.ContainsFunc(r.Samples, metricSampleJSON.incomplete))
}

type metricSampleJSON struct {
	LabelNames  []string `json:"labelNames"`
	LabelValues []string `json:"labelValues"`
}

func (s metricSampleJSON) label(name string) string {
	if i := slices.Index(s.LabelNames, name); i >= 0 && i < len(s.LabelValues) {
		return s.LabelValues[i]
	}
	return ""
}

func (s metricSampleJSON) ends() ConnectionEnds {
	return ConnectionEnds{Source: s.label("source_id"), Destination: s.label("destination_id")}
}

func (s metricSampleJSON) incomplete() bool {
	ends := s.ends()
	return s.label("component_id") == "" || ends.Source == "" || ends.Destination == ""
}
