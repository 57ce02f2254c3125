package advisor

import "slices"

// An origin says how the data in a connection came to be on its nodes.
type origin struct {
	// connection is where to change that.
	connection string
	// balanced is true if that connection has a strategy already.
	balanced bool
	// primaryOnly is true if all data comes from sources on the primary node, and
	// passes no connection that is known to be balanced.
	primaryOnly bool
}

// originOf follows a connection upstream, along those that have carried data lately.
func (f flow) originOf(connection string) origin {
	var fromPrimary string
	fromAnyNode := false
	seen := map[string]bool{connection: true}
	for todo := []string{connection}; len(todo) > 0; todo = todo[1:] {
		id := todo[0]
		source := f.stages[f.wiring[id].Source]
		switch {
		case f.timelines[0].last().Connections[id].Balanced:
			return origin{connection: id, balanced: true}
		case source.nodes[0].PrimaryOnly:
			fromPrimary = id
		case len(source.inputs) == 0:
			fromAnyNode = true
		}
		for _, input := range f.inUse(source.inputs) {
			if !seen[input] {
				seen[input], todo = true, append(todo, input)
			}
		}
	}
	if fromPrimary == "" || fromAnyNode {
		return origin{connection: connection}
	}
	return origin{connection: fromPrimary, primaryOnly: true}
}

// inUse leaves out the connections from which nothing was taken lately, unless that is all of them.
func (f flow) inUse(connections []string) []string {
	used := slices.DeleteFunc(slices.Clone(connections), func(id string) bool {
		return !slices.ContainsFunc(f.timelines, func(t timeline) bool { return t.last().Connections[id].Out > 0 })
	})
	if len(used) == 0 {
		return connections
	}
	return used
}

// explainUneven names the connection that keeps the work from other nodes.
func (f flow) explainUneven(found finding, from origin) finding {
	found.Balance = new(f.describe(from.connection))
	switch {
	case from.primaryOnly:
		return found.because(ReasonPrimaryOnly, "its source runs on the primary node alone, so more nodes would not help: set %s to round robin", found.Balance)
	case from.balanced:
		return found.because(ReasonUnbalanced, "some nodes get little of its work, so more would not help: see whether %s can be round robin", found.Balance)
	}
	return found.because(ReasonUnbalanced, "some nodes get little of its work, so more would not help: spread the senders, or set %s to round robin", found.Balance)
}
