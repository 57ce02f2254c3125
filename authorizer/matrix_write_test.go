package authorizer_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

func smallMatrix() authorizer.Matrix {
	finance := authorizer.Grant{Resource: "/data/process-groups/f", Path: []string{"Finance"}, Action: nifi.Read}
	port := authorizer.Grant{Resource: "/data/input-ports/p", Path: []string{"Finance", "In"}, Name: "edge", Action: nifi.Read}
	return authorizer.Matrix{Source: "a live cluster", RootGroupID: "r", Gaps: []string{"some policies are hidden"}, Entries: []authorizer.MatrixEntry{
		{Permission: authorizer.Grant{Resource: "/flow", Action: nifi.Read}, Holders: []authorizer.Holder{{DanglingID: "7f"}, {Group: "sso"}}},
		{Permission: authorizer.Grant{Resource: "/process-groups/r", Action: nifi.Write}, Below: 1, Holders: []authorizer.Holder{{User: "CN=a, OU=b"}}},
		{Permission: finance, Below: 2, Except: []authorizer.Grant{port}, Holders: []authorizer.Holder{{User: "ann", Group: "dev"}, {User: "bob"}, {User: "cy", Group: "dev"}}},
		{Permission: port},
		{Permission: authorizer.Grant{Resource: "/parameter-contexts/c", Action: nifi.Read}, Holders: []authorizer.Holder{{User: "ann", Condition: "only if"}}},
	}}
}

func written(tb testing.TB, write func(io.Writer) error) string {
	tb.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func TestTheMatrixAsCSVAndMarkdown(t *testing.T) {
	t.Parallel()
	const reach = "and 2 groups below; own policies decide in Finance > In > input port edge"
	want := "\ufeff" + `who,group,can,where,reach,action,resource,note
(unknown id 7f),,open the canvas,(global),,read,/flow,
(anyone in the group),sso,open the canvas,(global),,read,/flow,
"CN=a, OU=b",,modify,(root group),and 1 group below,write,/process-groups/r,
ann,dev,view data,Finance,` + reach + `,read,/data/process-groups/f,
bob,,view data,Finance,` + reach + `,read,/data/process-groups/f,
cy,dev,view data,Finance,` + reach + `,read,/data/process-groups/f,
(nobody),,view data,Finance > In > input port edge,,read,/data/input-ports/p,
ann,,view,parameter context c,,read,/parameter-contexts/c,only if
,,,,,,,some policies are hidden
`
	if diff := cmp.Diff(want, written(t, smallMatrix().WriteCSV)); diff != "" {
		t.Error(diff)
	}
	markdown := written(t, smallMatrix().WriteMarkdown)
	for _, line := range []string{
		"> **Warning:** some policies are hidden",
		"| Finance | view data | ann<br>cy | dev | `" + reach + "` | read /data/process-groups/f |",
		"| parameter context c | view, only if | ann |  |  | read /parameter-contexts/c |",
	} {
		if !strings.Contains(markdown, "\n"+line+"\n") {
			t.Errorf("%q is missing from\n%s", line, markdown)
		}
	}
}

func awkwardNames() []string {
	return []string{
		"=1+1", "+1", "-a", "@SUM(A1)", " =1", "\t=1", "＝1", `a;=1`, `a;"=1`, "007", "1e3", "2026-01-02", `a|b`, `a\|b`, "`a`", "[a](b)", "a\nb", "a\u202eb", "\u009b2J",
		`</script><script>document.title="changed"</script>`, `<img src=x onerror="document.title='changed'">`, "<!--<script>", "{{script}}", `say "a"`, "Zoë",
	}
}

// awkwardMatrix has each name as a user, a group, a process group, a component and a gap.
func awkwardMatrix() authorizer.Matrix {
	m := authorizer.Matrix{Source: strings.Join(awkwardNames(), " "), Gaps: awkwardNames()}
	for _, name := range awkwardNames() {
		grant := authorizer.Grant{Resource: nifi.Processor("p"), Path: []string{name}, Name: name, Action: nifi.Read}
		m.Entries = append(m.Entries, authorizer.MatrixEntry{Permission: grant, Except: []authorizer.Grant{grant}, Holders: []authorizer.Holder{{User: name, Group: name}}})
	}
	return m
}

func TestNamesStayTextInEveryRendering(t *testing.T) {
	t.Parallel()
	m := awkwardMatrix()
	for format, write := range map[string]func(io.Writer) error{"CSV": m.WriteCSV, "Markdown": m.WriteMarkdown, "JSON": m.WriteJSON, "HTML": m.WriteHTML} {
		steers := func(r rune) bool { return r != '\n' && r != '\r' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if strings.ContainsFunc(written(t, write), steers) {
			t.Errorf("%s holds a control character", format)
		}
		reader, closed := io.Pipe()
		reader.Close()
		wantError(t, write(closed), io.ErrClosedPipe)
	}

	for _, separator := range ",;" {
		reader := csv.NewReader(strings.NewReader(written(t, m.WriteCSV)))
		reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
		for _, row := range must(reader.ReadAll())(t) {
			for _, cell := range row {
				if strings.IndexAny(strings.TrimLeft(cell, ` "`), "=+-@＝") == 0 || cell == "007" || cell == "1e3" || cell == "2026-01-02" {
					t.Errorf("split at %q, a spreadsheet would evaluate %q", separator, cell)
				}
			}
		}
	}

	_, table, _ := strings.Cut(written(t, m.WriteMarkdown), "---|\n")
	if rows := len(m.Entries); strings.Count(table, "\n") != rows || strings.Count(table, "|") != 7*rows {
		t.Errorf("a name changed the table's shape:\n%s", table)
	}

	var again authorizer.Matrix
	if err := json.Unmarshal([]byte(written(t, m.WriteJSON)), &again); err != nil || !cmp.Equal(m, again) {
		t.Errorf("%v\n%s", err, cmp.Diff(m, again))
	}

	if page, blank := written(t, m.WriteHTML), written(t, authorizer.Matrix{}.WriteHTML); strings.Count(page, "<") != strings.Count(blank, "<") {
		t.Errorf("a name added markup:\n%s", page)
	}
}
