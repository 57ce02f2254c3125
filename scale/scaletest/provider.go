// Package scaletest runs the machines of a simulated cluster as a [scale.Provider],
// for testing code that uses package scale. It is apart from [nifitest] so that
// the simulator depends on nothing that it tests but the client.
package scaletest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

// A Provider is a platform of simulated machines. It keeps a volume unless it is
// told that the node is empty, and then wipes it, so that a false claim shows as
// [nifitest.Ledger.Lost]. It is safe for concurrent use.
//
// Like a real platform it lists what it was told to run, even after
// [nifitest.Node.Kill]. Use [Provider.Edit] and [Provider.Forget] to change that.
type Provider struct {
	cluster *nifitest.Cluster

	mu        sync.Mutex
	instances map[string]scale.Instance
	calls     []string
}

// NewProvider lists the machines of the cluster that run now, as started a day ago.
func NewProvider(cluster *nifitest.Cluster) *Provider {
	p := &Provider{cluster: cluster, instances: map[string]scale.Instance{}}
	for _, node := range cluster.Nodes() {
		if node.Running {
			listed := p.Wanted(node.Name)[0]
			listed.State, listed.Since = scale.Running, time.Now().Add(-24*time.Hour)
			listed.HasFlow, listed.MayHoldData = node.State != "", node.State != ""
			p.instances[node.Name] = listed
		}
	}
	return p
}

// Wanted returns the wanted list of these host names, with their addresses and
// identities. A new name adds a stopped machine: see [nifitest.Cluster.AddNode].
func (p *Provider) Wanted(names ...string) []scale.Instance {
	wanted := make([]scale.Instance, len(names))
	for i, name := range names {
		node := p.cluster.AddNode(name)
		wanted[i] = scale.Instance{Name: name, Address: node.Status().Address}
		node.Configure(func(config *nifitest.NodeConfig) { wanted[i].Identity = config.Identity })
	}
	return wanted
}

// List returns the instances, ordered by name. One has the flow, and may hold
// data, once List has seen it connected.
func (p *Provider) List(ctx context.Context) ([]scale.Instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, listed := range p.instances {
		if !listed.HasFlow && listed.State == scale.Running && p.cluster.Node(name).Status().State == nifi.Connected {
			listed.HasFlow, listed.MayHoldData = true, true
			p.instances[name] = listed
		}
	}
	return slices.SortedFunc(maps.Values(p.instances), func(a, b scale.Instance) int { return strings.Compare(a.Name, b.Name) }), ctx.Err()
}

// Start starts the machine of that name, and adds it if it is new.
func (p *Provider) Start(ctx context.Context, r scale.StartRequest) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.instances[r.Name]
	if ctx.Err() != nil || old.State == scale.Running {
		return ctx.Err()
	}
	p.calls = append(p.calls, "start "+r.Name)
	node := p.cluster.AddNode(r.Name)
	if err := node.Start(); err != nil {
		return err
	}
	p.instances[r.Name] = scale.Instance{
		Name: r.Name, Address: node.Status().Address, Identity: r.Identity, State: scale.Running, Since: time.Now(),
		HasFlow: old.HasFlow, MayHoldData: old.MayHoldData, Volume: old.Volume,
	}
	return nil
}

// Stop stops the machine, and lists it as stopped. If r says that it is empty,
// Stop wipes it and lists it no more.
func (p *Provider) Stop(ctx context.Context, r scale.StopRequest) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	listed, ok := p.instances[r.Name]
	if ctx.Err() != nil || !ok || listed.Since.After(r.Since) {
		return ctx.Err()
	}
	if r.Empty {
		p.calls = append(p.calls, "stop "+r.Name+" empty")
		p.cluster.Node(r.Name).Wipe()
		delete(p.instances, r.Name)
		return nil
	}
	p.calls = append(p.calls, "stop "+r.Name)
	p.cluster.Node(r.Name).Stop()
	listed.State = scale.Stopped
	p.instances[r.Name] = listed
	return nil
}

// Admit suits [scale.Options.Admit]. It grants write on /proxy behind the API,
// which is all that a simulated node needs.
func (p *Provider) Admit(ctx context.Context, identity string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil {
		p.calls = append(p.calls, "admit "+identity)
		p.cluster.Grant(identity, nifi.ResourceProxy, nifi.Write)
	}
	return ctx.Err()
}

// Calls returns the calls that changed something, in order, each as one of
// "admit IDENTITY", "start NAME", "stop NAME" and "stop NAME empty".
func (p *Provider) Calls() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.calls)
}

// Edit changes what is listed for an instance, as when it fails or is outdated,
// and reports whether there is one. The function must not call the provider.
func (p *Provider) Edit(name string, change func(*scale.Instance)) (found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	listed, found := p.instances[name]
	if found {
		change(&listed)
		p.instances[name] = listed
	}
	return found
}

// Forget takes an instance off the list, and leaves its machine as it is. After
// [nifitest.Node.Kill], that makes a ghost.
func (p *Provider) Forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.instances, name)
}
