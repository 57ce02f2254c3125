package advise

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale/advisor"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// overloaded returns two nodes that get four times what they can do.
func overloaded(t *testing.T, queue string) clitest.Cluster {
	t.Helper()
	t.Parallel()
	c := clitest.NewCluster(t, nifitest.Config{Nodes: nifitest.Names(2)})
	q, err := c.AddQueue(queue, nifitest.QueueConfig{Inflow: 80, ConsumerRate: 10})
	check(t, err)
	q.Enqueue(c.Node("nifi-0"), 600)
	q.Enqueue(c.Node("nifi-1"), 600)
	return c
}

func TestPage(t *testing.T) {
	c := overloaded(t, "Orders")
	c.Node("nifi-0").Enqueue(250)
	quick := strings.NewReplacer("--window 1m", "--window 4s --settle 0")
	tooltest.RunPage(t, c, Command, func(text string) string { return c.Expand(quick.Replace(text)) })
}

func TestShrinkingAtOnce(t *testing.T) {
	t.Parallel()
	c := clitest.NewCluster(t, nifitest.Config{})
	got := clitest.Run(t, Command.Run, append(c.Flags, clitest.Words("--min 1 --max 3 --window 1s --settle 0 --shrink-after 0 --json")...)...)
	var advice advisor.Advice
	if err := json.Unmarshal([]byte(got.Stdout), &advice); err != nil || advice.Nodes != 2 || advice.Reason != advisor.ReasonUnderused {
		t.Errorf("got %+v (%v), want two nodes", got, err)
	}
}

func TestNonsenseIsRefusedBeforeAnyRequest(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{})
	for args, want := range map[string]string{
		"--max 3":                          "--min and --max are required",
		"--min 0 --max 3":                  "the minimum is 0",
		"--min 4 --max 3":                  "below the minimum of 4",
		"--min 1 --max 3 --window 0":       "above zero",
		"--min 1 --max 3 --settle -1s":     "negative",
		"--min 1 --max 3 --target-use 70":  "from 0.1 to 0.9",
		"--min 1 --max 3 --listen ''":      "needs an address",
		"--min 1 --max 3 --listen x -json": "exclude each other",
	} {
		got := clitest.Run(t, Command.Run, slices.Concat(c.Flags, clitest.Words(args))...)
		if got.Status != cli.ExitUsage || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: got %+v, want a usage error with %q", args, got, want)
		}
	}
	if sent := c.Requests(); len(sent) > 0 {
		t.Errorf("sent %+v", sent)
	}
}

func TestMissingPermissionEndsIt(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{})
	c.Grant("CN=viewer", nifi.ResourceFlow, nifi.Read)
	viewer, err := c.Credentials("CN=viewer")
	check(t, err)
	args := []string{"--url", c.URLs()[0], "--ca", viewer.CAFile, "--cert", viewer.CertFile, "--key", viewer.KeyFile, "--min", "1", "--max", "3"}
	for _, mode := range [][]string{nil, {"--listen", "127.0.0.1:0"}} {
		if got := clitest.Run(t, Command.Run, slices.Concat(args, mode)...); got.Status != cli.ExitFailed || !strings.Contains(got.Stderr, "read on /controller") {
			t.Errorf("%q: got %+v, want a failure that names the policy", mode, got)
		}
	}
}

// listen runs the command as a service until the test ends, and returns its URL.
func listen(t *testing.T, c clitest.Cluster) string {
	t.Helper()
	log, stderr := io.Pipe()
	args := slices.Concat(c.Flags, clitest.Words("--min 2 --max 6 --window 4s --settle 0 --listen 127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	status := make(chan int)
	go func() {
		status <- cli.Run(ctx, cli.Env{Name: "advise", Args: args, Stdout: io.Discard, Stderr: stderr, Getenv: func(string) string { return "" }}, Command.Run)
	}()
	t.Cleanup(func() {
		cancel()
		if got := <-status; got != cli.ExitDone {
			t.Errorf("exit status %d after an interrupt", got)
		}
		check(t, stderr.Close())
	})
	first, err := bufio.NewReader(log).ReadString('\n')
	check(t, err)
	go func() { _, _ = io.Copy(io.Discard, log) }()
	words := strings.Fields(first)
	return "http://" + words[len(words)-1]
}

// await asks until the answer has this status and holds a text, and returns it.
func await(t *testing.T, url string, status int, text string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(url)
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode == status && strings.Contains(string(body), text) {
			return string(body)
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: %d %s\nwant %d with %s", url, response.StatusCode, body, status, text)
		}
	}
}

func TestService(t *testing.T) {
	c := overloaded(t, "Zürich\t\"%d\"} 1\nC:\\new")
	url := listen(t, c)
	await(t, url+"/advice", http.StatusOK, `{"nodes":4,"current":2,"reason":"saturated"`)
	metrics := await(t, url+"/metrics", http.StatusOK, "\nnifikit_advice_nodes 4\n")
	if want := `,name="Zürich` + "\t" + `\"%d\"} 1\nC:\\new consumer",group="/",reason="saturated"} `; !strings.Contains(metrics, want) {
		t.Errorf("got\n%s\nwant the labels %s", metrics, want)
	}

	mend := c.Intercept(func(nifitest.Request) nifitest.Fault { return nifitest.Fault{Status: http.StatusForbidden} })
	await(t, url+"/advice", http.StatusServiceUnavailable, "the load is unknown")
	if metrics := await(t, url+"/metrics", http.StatusOK, `{reason="unknown"} 1`); strings.Contains(metrics, "nifikit_advice_nodes") {
		t.Errorf("got a count while the load is unknown:\n%s", metrics)
	}
	mend()
	await(t, url+"/advice", http.StatusOK, `{"nodes":4,`)
}
