//go:build unix

package authorizer_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A browser is a headless Chromium with one tab, driven over a pipe.
type browser struct {
	*testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	calls    int
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("it needs chromium on the PATH, and runs only without -short")
	}
	cmd := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirCommands, commands, commandsErr := os.Pipe()
	replies, theirReplies, repliesErr := os.Pipe()
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	if err := errors.Join(commandsErr, repliesErr, cmd.Start(), theirCommands.Close(), theirReplies.Close()); err != nil {
		t.Fatal(err)
	}
	b := &browser{T: t, commands: commands, replies: bufio.NewReader(replies)}
	t.Cleanup(func() {
		commands.Close() // which ends the browser
		_, _ = io.Copy(io.Discard, replies)
		_ = errors.Join(cmd.Wait(), replies.Close())
	})
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", map[string]any{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Page.enable", nil, new(any))
	return b
}

type browserMessage struct {
	ID        int             `json:"id"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method"`
	Params    map[string]any  `json:"params,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
}

func (b *browser) await(wanted func(browserMessage) bool) browserMessage {
	b.Helper()
	for {
		data := must(b.replies.ReadBytes(0))(b)
		var message browserMessage
		if err := json.Unmarshal(data[:len(data)-1], &message); err != nil {
			b.Fatal(err)
		}
		if wanted(message) {
			return message
		}
	}
}

func (b *browser) call(method string, params map[string]any, result any) {
	b.Helper()
	b.calls++
	command := must(json.Marshal(browserMessage{ID: b.calls, SessionID: b.session, Method: method, Params: params}))(b)
	must(b.commands.Write(append(command, 0)))(b)
	if err := json.Unmarshal(b.await(func(m browserMessage) bool { return m.ID == b.calls }).Result, result); err != nil {
		b.Fatalf("%s: %v", method, err)
	}
}

func (b *browser) open(m authorizer.Matrix) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "matrix.html")
	if err := os.WriteFile(path, []byte(written(b, m.WriteHTML)), 0o600); err != nil {
		b.Fatal(err)
	}
	b.call("Page.navigate", map[string]any{"url": "file://" + path}, new(any))
	b.await(func(m browserMessage) bool { return m.Method == "Page.loadEventFired" })
}

// want checks the value of the last statement of a script.
func (b *browser) want(script string, want any) {
	b.Helper()
	var reply struct{ Result struct{ Value any } }
	b.call("Runtime.evaluate", map[string]any{"expression": script, "returnByValue": true}, &reply)
	if diff := cmp.Diff(want, reply.Result.Value); diff != "" {
		b.Errorf("%s\n%s", script, diff)
	}
}

const shownCount = `document.querySelector("output").textContent`

func (b *browser) search(query string) {
	b.Helper()
	b.want(`document.querySelector("input").select(); document.querySelector("input").focus()`, nil)
	b.call("Input.insertText", map[string]any{"text": query}, new(any))
}

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)

	var company authorizer.Matrix
	for team := range 200 {
		for _, resource := range []nifi.Resource{"/process-groups/g", "/data/process-groups/g"} {
			entry := authorizer.MatrixEntry{Permission: authorizer.Grant{Resource: resource, Path: []string{fmt.Sprint("Team ", team)}, Action: nifi.Read}}
			for user := range 25 {
				entry.Holders = append(entry.Holders, authorizer.Holder{User: fmt.Sprint("CN=user", team*25+user), Group: fmt.Sprint("dev-", team)})
			}
			company.Entries = append(company.Entries, entry)
		}
	}
	b.open(company)
	b.want(shownCount, "10,000 of 10,000 rows; the first 200 are shown")
	b.want(`document.querySelector("#more").click(); document.querySelectorAll("tbody tr").length`, 400.0)
	b.want(`getComputedStyle(document.querySelector("th")).position`, "sticky") // the style passed the page's policy
	for query, rows := range map[string]int{
		"cn=USER4999": 2, "user499": 22, "who=CN=user499": 2, "who=cn=user499": 0, "group:user499": 0,
		`where="Team 7" can:data`: 25, `where="Team 7" -data -user175`: 24, `"team 199`: 50, `.*`: 0,
	} {
		b.search(query)
		b.want(shownCount, fmt.Sprintf("%d of 10,000 rows", rows))
	}
	b.search("user4999")
	b.want(`document.querySelectorAll("th button")[2].click(); document.querySelector("tbody tr").cells[2].textContent`, "view")

	b.open(awkwardMatrix())
	b.want(`[document.title, document.querySelectorAll("img, td *, li *").length, document.scripts.length]`, []any{"Who can do what", 0.0, 2.0})
	for i, name := range awkwardNames() {
		b.search(" ")
		b.want(fmt.Sprintf(`getSelection().empty(); document.querySelector("tbody").rows[%d].cells[0].click();
			[...document.querySelectorAll("tbody td:first-child")].map((cell) => cell.textContent)`, i), []any{text.Printable(name)})
	}
}
