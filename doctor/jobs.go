package doctor

import (
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A Job is work that needs permissions. Scaling needs those of [JobDrain] and [JobReconcile].
type Job string

// The jobs.
const (
	// JobNodes is listing the nodes.
	JobNodes Job = "nodes"
	// JobDrain is draining, shrinking and acting on notices. It also needs a route to each node.
	JobDrain Job = "drain"
	// JobReconcile is reconciling or restoring a live cluster.
	JobReconcile Job = "reconcile"
	// JobAudit is auditing or exporting a live cluster, or taking its snapshot.
	JobAudit Job = "audit"
)

// Jobs lists all jobs.
func Jobs() []Job { return []Job{JobNodes, JobDrain, JobReconcile, JobAudit} }

// rights are what the client may do, through groups and claims too.
type rights struct {
	caller          nifi.Caller
	flow, resources bool
}

type permission struct {
	name string
	held bool
}

// needs is what a job cannot do without, and one more permission that helps it.
type needs struct {
	required    []permission
	optional    permission
	optionalFor string
	clusterOnly bool
}

func (r rights) neededFor(job Job) needs {
	c := r.caller
	flow, resources := permission{"read on /flow", r.flow}, permission{"read on /resources", r.resources}
	readController := permission{"read on /controller", c.Controller.Read}
	readTenants, readPolicies := permission{"read on /tenants", c.Tenants.Read}, permission{"read on /policies", c.Policies.Read}
	switch job {
	case JobDrain:
		return needs{
			required: []permission{flow, readController, {"write on /controller", c.Controller.Write}}, clusterOnly: true,
			optional: permission{"read on /system", c.System.Read}, optionalFor: "check free disk first",
		}
	case JobReconcile:
		return needs{
			required: []permission{flow, readTenants, {"write on /tenants", c.Tenants.Write}, readPolicies, {"write on /policies", c.Policies.Write}},
			optional: resources, optionalFor: "find process groups by name that the client may not open",
		}
	case JobAudit:
		return needs{required: []permission{flow, readController, readTenants, readPolicies}, optional: resources, optionalFor: "find policies without members"}
	default:
		return needs{required: []permission{flow, readController}, clusterOnly: true}
	}
}

func checkJob(job Job, held rights, standalone bool) Check {
	permissions, needed := topic{KindPermissions, string(job)}, held.neededFor(job)
	var missing []string
	for _, p := range needed.required {
		if !p.held {
			missing = append(missing, p.name)
		}
	}
	grant := func(what string) string {
		return fmt.Sprintf("grant %s to %q or to one of its groups; the role admin has all that any job needs", what, held.caller.Identity)
	}
	switch {
	case standalone && needed.clusterOnly:
		return permissions.skip("NiFi is standalone")
	case len(missing) > 0:
		return permissions.fail("the client lacks "+strings.Join(missing, ", "), grant(strings.Join(missing, ", ")))
	case needed.optionalFor != "" && !needed.optional.held:
		return permissions.warn("it works, but cannot "+needed.optionalFor, grant(needed.optional.name))
	}
	return permissions.ok("the client has all that it needs")
}
