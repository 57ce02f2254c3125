package authorizer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// What a role grants is promised for good. Add a role rather than edit this table.
func TestRolesAreFrozen(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ role, version, grants string }{
		{"admin", "2.6.0", "read /controller, read /data/process-groups/ROOT, read /flow, read /policies, read /process-groups/ROOT, " +
			"read /resources, read /system, read /tenants, write /controller, write /data/process-groups/ROOT, write /policies, " +
			"write /process-groups/ROOT, write /restricted-components, write /tenants"},
		{"node", "2.6.0", "read /controller, read /data/process-groups/ROOT, write /data/process-groups/ROOT, write /proxy"},
		{"node", "1.28.1", "read /data/process-groups/ROOT, write /data/process-groups/ROOT, write /proxy"},
		{"editor", "2.6.0", "read /flow, read /process-groups/ROOT, write /process-groups/ROOT"},
		{"reader", "2.6.0", "read /flow, read /process-groups/ROOT"},
		{"viewer", "2.6.0", "read /flow, read /process-groups/ROOT"},
		{"operator", "2.6.0", "read /flow, read /process-groups/ROOT, write /operation/process-groups/ROOT"},
		{"developer", "2.6.0", "read /data/process-groups/ROOT, read /flow, read /process-groups/ROOT, read /provenance, " +
			"read /provenance-data/process-groups/ROOT, write /data/process-groups/ROOT, write /process-groups/ROOT"},
	} {
		for _, w := range []*world{liveWorld(t, nifitest.Config{Version: tt.version}), bareHome(t, testhome.Config{Version: tt.version, Admin: "CN=admin"})} {
			var grants []string
			for _, change := range w.apply("users: [{identity: holder, roles: [" + tt.role + "]}]").Changes {
				if change.Kind == authorizer.ChangeAddGrant && change.User == "holder" {
					grants = append(grants, w.names.Replace(string(change.Action)+" "+string(change.Resource)))
				}
			}
			slices.Sort(grants)
			if got := strings.Join(grants, ", "); got != tt.grants {
				t.Errorf("%s on %s grants\n%s, want\n%s", tt.role, tt.version, got, tt.grants)
			}
		}
	}
}
