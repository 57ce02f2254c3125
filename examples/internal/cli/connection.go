package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nifikit/nifikit/examples/internal/connection"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// Connection is the flags that say where NiFi is and who is asking.
type Connection struct {
	// SkipVersionCheck saves a request, for a program that is run as a probe.
	SkipVersionCheck bool
	// ShowProgress counts requests during long work, for a program that has nothing better to show.
	ShowProgress bool

	flags    *Flags
	settings func() connection.Settings
	// context and config are nil unless the program uses contexts.
	context *string
	config  *ConfigFlag
	chosen  connection.Choice
}

// Connection defines the connection flags.
func (f *Flags) Connection() *Connection {
	c := &Connection{flags: f, settings: f.settings(f.List)}
	if f.env.UsesContexts {
		c.context = f.String("context", "", "use the context of this `name`, instead of the current one")
		c.config = f.Config()
	}
	return c
}

// Settings defines a flag for each setting of a connection, and returns a
// function that gives their values once they are parsed. Any may be given empty.
func (f *Flags) Settings() func() connection.Settings { return f.settings(f.listOrEmpty) }

func (f *Flags) settings(defineList func(name, usage string) *[]string) func() connection.Settings {
	texts, lists := map[connection.Key]*string{}, map[connection.Key]*[]string{}
	for _, d := range connection.Definitions() {
		if d.Kind == connection.List {
			lists[d.Key] = defineList(string(d.Key), d.Usage)
		} else {
			texts[d.Key] = f.String(string(d.Key), "", d.Usage)
		}
	}
	return func() connection.Settings {
		settings := connection.Settings{}
		for key, value := range texts {
			settings[key] = *value
		}
		for key, values := range lists {
			settings[key] = strings.Join(*values, ",")
		}
		maps.DeleteFunc(settings, func(_ connection.Key, value string) bool { return value == "" })
		return settings
	}
}

// Given reports whether a flag asks for a connection.
func (c *Connection) Given() bool { return len(c.settings()) > 0 || c.flags.Given("context") }

// Options returns what a client is made from, for a program that makes its own.
func (c *Connection) Options() (connection.Choice, []nifi.Option, error) {
	choice, err := c.choose()
	if err != nil {
		return choice, nil, err
	}
	opts, err := choice.Settings.Options(c.flags.env.Getenv)
	if err != nil {
		return choice, nil, Usagef("%w", withOrigin(choice, err))
	}
	c.chosen = choice
	return choice, opts, nil
}

// Client returns a client, and a function to defer that logs it out even
// after ctx has ended. If NiFi has answered by then, that function also warns
// of a release that is too old: asking first would delay the work in an outage.
func (c *Connection) Client(ctx context.Context, extra ...nifi.Option) (*nifi.Client, func(), error) {
	env := c.flags.env
	choice, opts, err := c.Options()
	if err != nil {
		return nil, nil, err
	}
	seen := new(traffic)
	opts = append(opts, nifi.WithObserver(seen.observe))
	client, err := nifi.NewClient(choice.Settings.List(connection.URL), append(opts, extra...)...)
	if err != nil {
		return nil, nil, Exit(ExitUsage, withOrigin(choice, err))
	}
	stopProgress := func() {}
	if c.ShowProgress {
		stopProgress = env.ShowProgress(seen.String)
	}
	return client, func() {
		stopProgress()
		if seen.answered.Load() && !c.SkipVersionCheck {
			env.WarnOfOldNiFi(ctx, client)
		}
		if err := client.Close(context.WithoutCancel(ctx)); err != nil {
			env.Progressf("warning: a token stays valid until it expires: %v", err)
		}
	}, nil
}

// withOrigin keeps people from searching their flags for a fault that is elsewhere.
func withOrigin(choice connection.Choice, err error) error {
	if choice.Origin == connection.OriginFlag {
		return err
	}
	return fmt.Errorf("%s: %w", choice.Origin, err)
}

// Announce says which cluster is about to change. Call it after [Connection.Client].
func (c *Connection) Announce() {
	c.flags.env.Progressf("changing the cluster at %s", c.chosen)
}

// WarnOfOldNiFi says so if NiFi is older than is supported. It is silent if
// the version cannot be read at once.
func (e Env) WarnOfOldNiFi(ctx context.Context, client *nifi.Client) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if version, err := client.Version(ctx); err == nil && version.CheckSupported() != nil {
		e.Progressf("warning: %v", version.CheckSupported())
	}
}

// traffic is what a client has sent so far.
type traffic struct {
	// answered is true if NiFi accepted the credentials of the last request.
	answered              atomic.Bool
	reads, writes, failed atomic.Int64
}

func (t *traffic) observe(x nifi.Exchange) {
	t.answered.Store(x.StatusCode > 0 && !errors.Is(x.Err, nifi.ErrUnauthorized))
	switch {
	case x.StatusCode == 0 || errors.Is(x.Err, nifi.ErrUnavailable):
		t.failed.Add(1)
	case x.Method == http.MethodGet:
		t.reads.Add(1)
	case x.Err == nil && !strings.HasPrefix(x.Route, "/access/"): // a login changes nothing
		t.writes.Add(1)
	}
}

func (t *traffic) String() string {
	counts := text.Count(t.reads.Load(), "read") + ", " + text.Count(t.writes.Load(), "write")
	if failed := t.failed.Load(); failed > 0 {
		counts += ", " + text.Count(failed, "failed request")
	}
	return counts
}
