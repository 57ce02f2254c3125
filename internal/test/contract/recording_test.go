package contract

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// versions are the releases that must have recordings.
var versions = []string{"1.28.1", "2.6.0", "2.9.0"}

// standInPassword replaces the real one in recordings.
const standInPassword = "recorded-password"

// A recording is stored as lines of JSON: its label, then its steps.
type recording struct {
	label
	steps []step
}

type label struct {
	Scenario string `json:"scenario"`
	Hash     string `json:"hash"`
	setting
}

// A step is an action, or all that one client sent.
type step struct {
	Action action `json:"action,omitempty"`
	Made   string `json:"made,omitempty"`

	Identity string `json:"identity,omitempty"`
	// Awaited marks a state that came about in time, not on request.
	Awaited   bool       `json:"awaited,omitempty"`
	Exchanges []exchange `json:"exchanges,omitempty"`
}

type exchange struct {
	Node   string            `json:"node"`
	Method string            `json:"method"`
	Target string            `json:"target"`
	Header map[string]string `json:"header,omitempty"`
	Body   string            `json:"body,omitempty"`

	Status      int             `json:"status"` // zero if the connection was refused
	ContentType string          `json:"contentType,omitempty"`
	Date        string          `json:"date,omitempty"`
	JSON        json.RawMessage `json:"json,omitempty"`
	Text        string          `json:"text,omitempty"`
}

func (x exchange) String() string {
	return fmt.Sprintf("%s %s %s to %s", x.Method, x.Target, x.Body, x.Node)
}

func (x exchange) isSummary() bool { return x.Target == "/nifi-api/flow/cluster/summary" }

func (x exchange) isLogin() bool { return x.Target == "/nifi-api/access/token" }

func (x exchange) response(request *http.Request) *http.Response {
	return &http.Response{
		StatusCode: x.Status, Request: request,
		Header: http.Header{"Content-Type": {x.ContentType}, "Date": {x.Date}},
		Body:   io.NopCloser(strings.NewReader(cmp.Or(x.Text, string(x.JSON)))),
	}
}

// describe captures a request, and leaves it ready to be sent.
func describe(request *http.Request) (exchange, error) {
	x := exchange{Node: request.URL.Host, Method: request.Method, Target: request.URL.RequestURI(), Header: map[string]string{}}
	for _, name := range []string{"Accept", "Authorization", "Content-Type", "Cookie", "X-ProxiedEntitiesChain", "X-ProxiedEntityGroups"} {
		if value := request.Header.Get(name); value != "" {
			x.Header[name] = value
		}
	}
	if request.Host != "" && request.Host != request.URL.Host {
		x.Header["Host"] = request.Host
	}
	if request.Body == nil || request.Body == http.NoBody {
		return x, nil
	}
	body, err := io.ReadAll(request.Body)
	x.Body, request.Body = string(body), io.NopCloser(bytes.NewReader(body))
	return x, err
}

// capture sends a request, and returns it with its answer.
func capture(transport http.RoundTripper, request *http.Request) (exchange, error) {
	x, err := describe(request)
	if err != nil {
		return x, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return x, err
	}
	body, err := io.ReadAll(response.Body)
	x.Status, x.ContentType, x.Date = response.StatusCode, response.Header.Get("Content-Type"), response.Header.Get("Date")
	if json.Valid(body) && bytes.HasPrefix(body, []byte("{")) {
		x.JSON = body
	} else {
		x.Text = string(body)
	}
	return x, errors.Join(err, response.Body.Close())
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// A tape collects the steps of a session. A nil tape does nothing.
type tape struct {
	mu    sync.Mutex
	steps []step
}

func (t *tape) acted(a action, made string) {
	if t != nil {
		t.steps = append(t.steps, step{Action: a, Made: made})
	}
}

func (t *tape) listen(identity string, transport http.RoundTripper) http.RoundTripper {
	if t == nil {
		return transport
	}
	at := len(t.steps)
	t.steps = append(t.steps, step{Identity: identity})
	return transportFunc(func(request *http.Request) (*http.Response, error) {
		x, err := capture(transport, request)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.steps[at].Exchanges = append(t.steps[at].Exchanges, x)
		if err != nil {
			return nil, err
		}
		return x.response(request), nil
	})
}

func (t *tape) mark() int {
	if t == nil {
		return 0
	}
	return len(t.steps)
}

func (t *tape) rewind(mark int) {
	if t != nil {
		t.steps = t.steps[:mark]
	}
}

func (t *tape) awaited(mark int) {
	for i := mark; i < t.mark(); i++ {
		t.steps[i].Awaited = true
	}
}

// encode returns the file's content, with stand-ins for the password and tokens.
func (r recording) encode(password string) ([]byte, error) {
	secrets := []string{url.QueryEscape(password), standInPassword}
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r.label)
	for _, s := range r.steps {
		err = errors.Join(err, encoder.Encode(s))
		for _, x := range s.Exchanges {
			if x.isLogin() && x.Status == http.StatusCreated {
				secrets = append(secrets, x.Text, fmt.Sprintf("recorded.token.%d", len(secrets)/2))
			}
		}
	}
	return []byte(strings.NewReplacer(secrets...).Replace(file.String())), err
}

func decode(file []byte) (recording, error) {
	var r recording
	decoder := json.NewDecoder(bytes.NewReader(file))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&r.label)
	for err == nil && decoder.More() {
		r.steps = append(r.steps, step{})
		err = decoder.Decode(&r.steps[len(r.steps)-1])
	}
	return r, err
}

func recordingFile(version, name string) string {
	return filepath.Join("testdata", version, name+".jsonl")
}

// sources are embedded so that a hash is of the code that ran, not of a later edit.
//
//go:embed scenario_*_test.go
var sources embed.FS

func source(t *testing.T, name string) []byte {
	t.Helper()
	code, err := sources.ReadFile("scenario_" + name + "_test.go")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// fingerprint hashes code without its comments and layout.
func fingerprint(code []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	var words []string
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		words = append(words, cmp.Or(literal, kind.String()))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(words, " "))))
}

func (l label) check(version, name string, code []byte) error {
	if l.Version != version || l.Scenario != name {
		return fmt.Errorf("it is of scenario %q on NiFi %s", l.Scenario, l.Version)
	}
	if l.Hash != fingerprint(code) {
		return errors.New("the scenario has changed since: record it again, as the package's documentation says")
	}
	return nil
}

func load(t *testing.T, version, name string) recording {
	t.Helper()
	file, err := os.ReadFile(recordingFile(version, name))
	if err != nil {
		t.Fatal(err)
	}
	r, err := decode(file)
	if err = cmp.Or(err, r.check(version, name, source(t, name))); err != nil {
		t.Fatalf("%s: %v", recordingFile(version, name), err)
	}
	return r
}

func TestOutdatedRecordingIsRefused(t *testing.T) {
	r, code := load(t, "2.6.0", "reads"), source(t, "reads")
	if err := r.check("2.6.0", "reads", append([]byte("// A remark.\n\n"), code...)); err != nil {
		t.Errorf("after adding a comment: %v", err)
	}
	if r.check("2.6.0", "reads", bytes.Replace(code, []byte("400"), []byte("404"), 1)) == nil {
		t.Error("accepted after the scenario changed")
	}
	if r.check("1.28.1", "reads", code) == nil {
		t.Error("accepted for another version")
	}
}

var private = regexp.MustCompile(`eyJ[\w-]{8,}|PRIVATE KEY|password=(?:[^rw]|r[^e])|["\s:=]/(?:home|root|tmp|var|work|Users)/`)

func TestRecordingsAreCurrentAndHoldNothingPrivate(t *testing.T) {
	files, err := filepath.Glob(recordingFile("*", "*"))
	if err != nil || len(files) != len(versions)*len(scenarios) {
		t.Errorf("found %d recordings (%v), want one for each version and scenario", len(files), err)
	}
	for _, name := range files {
		if file, err := os.ReadFile(name); err != nil || private.Match(file) {
			t.Errorf("%s holds %q (%v)", name, private.Find(file), err)
		}
	}
}
