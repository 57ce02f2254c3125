package nifi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/go-resty/resty/v2"

	"github.com/nifikit/nifikit/internal/text"
)

// An Upload is a body for [Client.Do] that is sent as it is read, such as a flow
// definition, a NAR or an asset. The client neither buffers nor closes it.
//
// A file, a [bytes.Buffer], or anything that is an [io.ReaderAt] and an [io.Seeker],
// is sent from its present offset, and again if a node refuses it. Any other reader
// can be sent once, so the first failure after it has been read ends the call.
type Upload struct {
	Body io.Reader
	// Size is the length of a Body that can be sent only once, or zero if that is
	// unknown. The body then goes in chunks, which a NiFi 2.6 cluster refuses
	// wherever it passes the request on to its nodes.
	Size int64
	// ContentType is application/octet-stream by default. For a form with a file,
	// use [mime/multipart.Writer.FormDataContentType].
	ContentType string
	// Filename is sent in the header of that name, which NARs and assets need.
	Filename string
}

// A stream is the caller's reader, writer or both, across the attempts of one call.
type stream struct {
	upload Upload
	// file is the upload's body, if that can be read again.
	file *io.SectionReader
	sink io.Writer

	mu sync.Mutex // net/http reads a body on a goroutine of its own
	// used is set once no other attempt could start from the beginning.
	used bool
	// failure is an error of the caller's reader or writer, and not of the node.
	failure error
}

func newUploadStream(upload Upload) (*stream, error) {
	if upload.Body == nil || isNilPointer(upload.Body) {
		return nil, invalidf("the upload has no Body")
	}
	if headers := upload.ContentType + upload.Filename; text.Printable(headers) != headers {
		return nil, invalidf("the upload's ContentType or Filename holds a control character")
	}
	if upload.Size < 0 {
		return nil, invalidf("the upload's Size is negative: use zero if it is unknown")
	}
	upload.ContentType = cmp.Or(upload.ContentType, "application/octet-stream")
	file := remainderOf(upload.Body)
	if file != nil {
		upload.Size = file.Size()
	}
	return &stream{upload: upload, file: file}, nil
}

// remainderOf returns what is left to read, or nil if body can be read only once.
func remainderOf(body io.Reader) *io.SectionReader {
	if buffer, ok := body.(*bytes.Buffer); ok {
		body = bytes.NewReader(buffer.Bytes())
	}
	file, ok := body.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil { // a pipe
		return nil
	}
	end, endErr := file.Seek(0, io.SeekEnd)
	// A device, or a file under /proc, has content although its size is zero.
	if _, err := file.Seek(start, io.SeekStart); err != nil || endErr != nil || end <= start {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

// isUsed is false for a nil stream.
func (s *stream) isUsed() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used
}

// A transfer is one attempt at a stream. It may take any time, but gives up once
// the node has neither taken nor sent a byte for the request timeout.
type transfer struct {
	*stream
	source  io.Reader
	sent    int64
	timeout time.Duration
	timer   *time.Timer
	ended   bool // under mu
}

var errTransferEnded = errors.New("the request has ended")

// fetchStream is fetch for a request with a stream. If that has a sink, the
// response keeps its body only if it is a refusal.
func (c *Client) fetchStream(ctx context.Context, e *endpoint, req request, token string) (response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := &transfer{stream: req.stream, source: req.stream.upload.Body, timeout: c.config.requestTimeout}
	t.timer = time.AfterFunc(t.timeout, func() { cancel(context.DeadlineExceeded) })
	defer t.timer.Stop()
	if t.file != nil {
		t.source = io.NewSectionReader(t.file, 0, t.file.Size())
	}

	r := c.prepare(context.WithValue(ctx, transferKey{}, t), e, req, token).SetDoNotParseResponse(t.sink != nil)
	resp, err := execute(r, e, req)
	if err == nil && t.sink != nil {
		err = t.download(&resp)
	}
	if failure := t.end(); failure != nil {
		return response{}, callerError{failure}
	}
	if err != nil {
		return response{}, cmp.Or(context.Cause(ctx), err)
	}
	return resp, nil
}

func (t *transfer) download(resp *response) (err error) {
	defer func() { _ = resp.unread.Close() }() // the outcome is known by then
	if resp.isSuccess() && !resp.isPage() {
		_, err = io.Copy(t, resp.unread)
		return err
	}
	resp.body, err = io.ReadAll(io.LimitReader(resp.unread, maxScannedBytes))
	return err
}

type transferKey struct{}

// attachUpload gives a request its body at the last moment, since resty would
// read the whole of it into memory.
func attachUpload(_ *resty.Client, r *http.Request) error {
	t, ok := r.Context().Value(transferKey{}).(*transfer)
	if !ok || t.source == nil {
		return nil
	}
	r.Body, r.GetBody, r.ContentLength = io.NopCloser(t), nil, cmp.Or(t.upload.Size, -1)
	r.Header.Set("Content-Type", t.upload.ContentType)
	if t.upload.Filename != "" {
		r.Header.Set("Filename", t.upload.Filename)
	}
	return nil
}

func (t *transfer) Read(p []byte) (int, error) {
	if !t.begin(t.file == nil) {
		return 0, errTransferEnded
	}
	defer t.timer.Reset(t.timeout)
	n, err := t.source.Read(p)
	t.sent += int64(n)
	endsEarly := errors.Is(err, io.EOF) && t.sent < t.upload.Size
	goesOn := t.upload.Size > 0 && t.sent > t.upload.Size
	if endsEarly || goesOn {
		n, err = 0, invalidf("its length is not the %d bytes that were announced", t.upload.Size)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		t.fail(fmt.Errorf("read the upload: %w", err))
	}
	return n, err
}

func (t *transfer) Write(p []byte) (int, error) {
	t.begin(true)
	defer t.timer.Reset(t.timeout)
	n, err := t.sink.Write(p)
	if err != nil {
		t.fail(fmt.Errorf("write the response: %w", err))
	}
	return n, err
}

// begin precedes each call of the caller's reader or writer, whose time does not
// count against the node. It reports false once the attempt has ended, because
// net/http may go on reading a body after an early response.
func (t *transfer) begin(uses bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return false
	}
	t.used = t.used || uses
	t.timer.Stop()
	return true
}

func (t *transfer) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.used, t.failure = true, err
}

func (t *transfer) end() (failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	return t.failure
}

// A callerError comes from the caller's reader or writer.
type callerError struct{ error }

func (e callerError) Unwrap() error { return e.error }
