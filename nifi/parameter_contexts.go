package nifi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// ParameterContextInfo is a parameter context, without its parameters. NiFi
// shows one only to those who may also read all that it takes parameters from.
type ParameterContextInfo struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Hidden is true if the caller may not read the context. Only ID is set then.
	Hidden bool `json:"hidden,omitempty"`
	// Sources are the contexts that it inherits from directly, and its parameter provider.
	Sources []Resource `json:"sources,omitempty"`
}

// ParameterContexts lists all parameter contexts, ordered by name and then by id.
//
// Endpoint: GET /flow/parameter-contexts. Needs read on /flow.
func (c *Client) ParameterContexts(ctx context.Context) ([]ParameterContextInfo, error) {
	var reply contextsReply
	if err := c.do(ctx, get("/flow/parameter-contexts", needsFlow), &reply); err != nil {
		return nil, fmt.Errorf("list parameter contexts: %w", err)
	}
	contexts := mapSlice(reply.Contexts, contextOf)
	slices.SortFunc(contexts, func(a, b ParameterContextInfo) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return contexts, nil
}

type contextsReply struct {
	Contexts []contextJSON `json:"parameterContexts"`
}

func (r *contextsReply) check() error { return require(r.Contexts != nil) }

type contextJSON struct {
	ID        string `json:"id"`
	Component *struct {
		Name      string   `json:"name"`
		Inherited []idJSON `json:"inheritedParameterContexts"`
		Provider  *idJSON  `json:"parameterProviderConfiguration"`
	} `json:"component"`
}

func contextOf(c contextJSON) ParameterContextInfo {
	if c.Component == nil {
		return ParameterContextInfo{ID: c.ID, Hidden: true}
	}
	sources := mapSlice(c.Component.Inherited, func(inherited idJSON) Resource { return ParameterContext(inherited.ID) })
	if c.Component.Provider != nil {
		sources = append(sources, ParameterProvider(c.Component.Provider.ID))
	}
	return ParameterContextInfo{ID: c.ID, Name: c.Component.Name, Sources: sources}
}
