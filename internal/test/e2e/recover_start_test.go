//go:build realnifi

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/internal/test/testhome"
)

// TestAuditForeseesTheStart holds the audit's verdict on a home to NiFi's own.
func TestAuditForeseesTheStart(t *testing.T) {
	node := testcluster.Start(t, testcluster.Options{Standalone: true, LayoutOnly: true}).Nodes[0]
	const authorizers, policies = "authorizers.xml", "<accessPolicyProvider>"
	composite := func(id string, properties ...string) string {
		return testhome.Element("userGroupProvider", id, "authorization.CompositeUserGroupProvider", properties...)
	}
	for _, tt := range []struct{ name, file, before, insert, cause string }{
		{"a key set twice", "nifi.properties", "nifi.web.https.port", "twice=1\ntwice=2\n", "Duplicate property keys"},
		{"text before the declaration", authorizers, "<?xml", "{{ x }}\n", "authorizer configuration file"},
		{"a missing node group", authorizers, "</accessPolicyProvider>", `<property name="Node Group">absent</property>`, "node group"},
		{"an unused provider", authorizers, policies, composite("unused", "User Group Provider 1", "absent"), "Unable to locate"},
		{
			"a composite that comes before its part, and names it twice", authorizers, policies,
			composite("outer", "User Group Provider 1", "inner", "User Group Provider 2", "inner") + composite("inner", "User Group Provider 1", "users"),
			"Unable to locate",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			path := filepath.Join(node.Home, "conf", tt.file)
			original, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			write := func(content string) {
				if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			write(strings.Replace(string(original), tt.before, tt.insert+tt.before, 1))
			defer write(string(original))

			foreseen := auditForeseesAStop(t, node.Home)
			err = node.TryStart()
			node.Kill()
			t.Logf("NiFi stopped: %t", err != nil)
			if foreseen != (err != nil) || err != nil && !strings.Contains(err.Error(), tt.cause) {
				t.Errorf("the audit foresaw a stop: %t; NiFi's start: %v", foreseen, err)
			}
		})
	}
}

func auditForeseesAStop(t *testing.T, home string) bool {
	t.Helper()
	store, err := authorizer.OpenHome(home)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := authorizer.Audit(t.Context(), store, authorizer.AuditOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(findings, func(f authorizer.Finding) bool {
		return f.Kind == authorizer.FindingDoesNotStart && f.Severity == authorizer.SeverityError
	})
}
