package nifi_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// once hides that a reader could be read again.
func once(s string) io.Reader { return struct{ io.Reader }{strings.NewReader(s)} }

// Each side sends its second half only once the other has its first, so a
// client that buffered either would never finish.
func TestStreamsAreNotBuffered(t *testing.T) {
	uploadBegan, downloadBegan := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first := make([]byte, 2)
		_, _ = io.ReadFull(r.Body, first)
		close(uploadBegan)
		rest, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprint(w, string(first), string(rest), " ", r.Header.Get("Filename"), " ", r.Header.Get("Content-Type"))
		w.(http.Flusher).Flush()
		<-downloadBegan
		_, _ = io.WriteString(w, " done")
	}))
	defer server.Close()
	c := must(nifi.NewClient([]string{server.URL}, nifi.WithResponseLimit(4)))(t)

	source, feed := io.Pipe()
	go func() {
		_, _ = io.WriteString(feed, "up")
		<-uploadBegan
		_, _ = io.WriteString(feed, "load")
		_ = feed.Close()
	}()
	var got strings.Builder
	sink := writerFunc(func(p []byte) (int, error) {
		if got.Len() == 0 {
			close(downloadBegan)
		}
		return got.Write(p)
	})
	upload := nifi.Upload{Body: source, ContentType: "application/zip", Filename: "x.nar"}
	wantIs(t, c.DoOnNode(t.Context(), nifi.Node{Address: c.GivenAddresses()[0]}, "POST", "/nars", upload, sink), nil)
	wantEqual(t, got.String(), "upload x.nar application/zip done")
}

func TestUploadIsSentAgainOnlyFromItsStart(t *testing.T) {
	file := strings.NewReader("skip content")
	must(file.Seek(5, io.SeekStart))(t)
	errDisk := errors.New("bad disk")
	for name, tt := range map[string]struct {
		body      io.Reader
		firstIsUp bool
		want      error
	}{
		"a file that was refused":    {file, true, nil},
		"a reader that was refused":  {once("content"), true, nifi.ErrUnavailable},
		"a reader beside a dead URL": {once("content"), false, nil},
		"a buffer that was refused":  {bytes.NewBufferString("content"), true, nil},
		"a reader that fails":        {iotest.ErrReader(errDisk), true, errDisk},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, "a", "b")
			s.on("a POST /nars", fail(409, joining))
			if !tt.firstIsUp {
				s.RegisterResponder("POST", "https://a:8443/nifi-api/nars", refuse)
			}
			s.on("b POST /nars", ok("{}"))
			wantIs(t, s.client().Do(t.Context(), "POST", "/nars", tt.body, nil), tt.want)
			var want []string
			if tt.want == nil {
				want = []string{"b POST /nars content"}
			}
			wantEqual(t, s.matching("b POST"), want)
		})
	}
}

// A NiFi 2.6 cluster cannot pass on a request that comes in chunks.
func TestUploadAnnouncesItsLengthWhereItIsKnown(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.ContentLength != 7 {
			http.Error(w, `{"message":"Transfer-Encoding and Content-Length"}`, http.StatusBadRequest)
		}
	}))
	defer server.Close()
	c := must(nifi.NewClient([]string{server.URL}))(t)
	post := func(body io.Reader, size int64) error {
		return c.DoOnNode(t.Context(), nifi.Node{Address: c.GivenAddresses()[0]}, "POST", "/upload", nifi.Upload{Body: body, Size: size}, nil)
	}
	wantIs(t, post(strings.NewReader("content"), 0), nil)
	wantIs(t, post(bytes.NewBufferString("content"), 0), nil)
	wantIs(t, post(once("content"), 7), nil)
	wantIs(t, post(once("content"), 0), nifi.ErrInvalid, "set Upload.Size")
	wantIs(t, post(once("short"), 7), nifi.ErrInvalid, "not the 7 bytes")
	wantIs(t, post(once("content"), -1), nifi.ErrInvalid, "negative")
}

func TestUploadThatMeetsAnExpiredLoginIsNotSentEmpty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := nifitest.NewForTest(t, nifitest.Config{Passwords: map[string]string{"ann": "pw"}, TokenLifetime: time.Minute})
		var received []string
		wantIs(t, cluster.Handle("POST /controller/nars", func(_ http.ResponseWriter, r *http.Request) {
			received = append(received, nifitest.Received(r).Body)
		}), nil)
		c := must(cluster.ClientAs("", nifi.WithLogin("ann", "pw")))(t)
		post := func(body io.Reader) error {
			return c.DoOnNode(t.Context(), nifi.Node{Address: "nifi-0:8443"}, "POST", "/controller/nars", body, nil)
		}
		wantIs(t, post(once("first")), nil)
		time.Sleep(time.Hour)
		wantIs(t, post(strings.NewReader("file")), nil)
		time.Sleep(time.Hour)
		wantIs(t, post(once("lost")), nifi.ErrUnavailable, "repeat the call")
		wantIs(t, post(once("repeated")), nil)
		wantEqual(t, received, []string{"first", "file", "repeated"})
	})
}

// trickle sends "x" after each pause, and then ends with err.
func trickle(err error, pauses ...time.Duration) httpmock.Responder {
	return func(r *http.Request) (*http.Response, error) {
		body, feed := io.Pipe()
		go func() {
			for _, pause := range pauses {
				select {
				case <-time.After(pause):
					_, _ = io.WriteString(feed, "x")
				case <-r.Context().Done():
					feed.CloseWithError(r.Context().Err())
					return
				}
			}
			feed.CloseWithError(err)
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
	}
}

func TestDownload(t *testing.T) {
	const slow = 50 * time.Second
	attachment := ok("<html>").HeaderSet(http.Header{"Content-Type": {"text/html"}, "Content-Disposition": {"attachment"}})
	for name, tt := range map[string]struct {
		first   httpmock.Responder
		want    string
		wantErr error
	}{
		"XML":                     {typed("application/xml", "<template/>"), "<template/>", nil},
		"a page as an attachment": {attachment, "<html>", nil},
		"an error page with 200":  {typed("text/html", "<h2>invalid host header</h2>"), "from b", nil},
		"a refusal":               {fail(404, "Unable to find FlowFile"), "", nifi.ErrNotFound},
		"slow, but moving":        {trickle(nil, slow, slow, slow), "xxx", nil},
		"stalled":                 {trickle(nil, slow, time.Hour), "x", nifi.ErrUnreachable},
		"cut off":                 {trickle(io.ErrUnexpectedEOF, 0), "x", nifi.ErrUnreachable},
		"cut off before a byte":   {trickle(io.ErrUnexpectedEOF), "from b", nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a", "b")
				s.on("a GET /content", tt.first)
				s.on("b GET /content", ok("from b"))
				var got strings.Builder
				wantIs(t, s.client().Do(t.Context(), "GET", "/content", nil, &got), tt.wantErr)
				wantEqual(t, got.String(), tt.want)
			})
		})
	}
}

func TestTheCallersWriterIsNotHeldAgainstTheNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a", "b")
		s.on("a GET /content", trickle(nil, 0), trickle(nil, 0), ok("x"))
		c := s.client()
		slow := writerFunc(func(p []byte) (int, error) {
			time.Sleep(time.Hour)
			return len(p), nil
		})
		// The error of a pipe into another call must not pass for this node's.
		broken := writerFunc(func([]byte) (int, error) { return 0, nifi.ErrUnreachable })
		wantIs(t, c.Do(t.Context(), "GET", "/content", nil, slow), nil)
		wantIs(t, c.Do(t.Context(), "GET", "/content", nil, broken), nifi.ErrUnreachable, "write the response")
		wantIs(t, c.Do(t.Context(), "GET", "/content", nil, io.Discard), nil)
		s.wantCount("a GET /content", 3)
	})
}
