package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestManual(t *testing.T) {
	t.Parallel()
	cluster := clitest.NewCluster(t, nifitest.Config{})
	admin, err := cluster.Credentials(nifitest.Admin)
	check(t, err)
	_, err = cluster.AddProcessGroup(cluster.RootGroupID(), "Finance")
	check(t, err)
	files := strings.NewReplacer("ca.pem", admin.CAFile, "admin.pem", admin.CertFile, "admin.key", admin.KeyFile)
	expand := func(text string) string { return files.Replace(cluster.Expand(text)) }
	programs := map[string]cli.Program{"nifikit": newUser(t).program}
	for _, page := range []string{"README.md", filepath.Join("docs", "connecting.md")} {
		clitest.RunREADME(t, page, programs, expand)
	}
}

func TestFrontPage(t *testing.T) {
	t.Parallel()
	const page = "../../README.md"
	u := newUser(t)
	cluster := u.addCluster("prod")
	u.run("context use prod", cli.ExitDone)
	_, err := cluster.AddProcessGroup(cluster.RootGroupID(), "Finance")
	check(t, err)
	cluster.Node("nifi-2").Enqueue(500)
	text, err := os.ReadFile(page)
	check(t, err)
	spec := u.save("access.yaml", regexp.MustCompile("(?s)```yaml\\s(.*?)```").FindStringSubmatch(string(text))[1])
	clitest.RunREADME(t, page, map[string]cli.Program{"nifikit": u.program}, func(line string) string {
		return strings.ReplaceAll(cluster.Expand(line), "access.yaml", `"`+spec+`"`)
	})
}
