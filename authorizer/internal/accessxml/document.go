package accessxml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

// MaxSize is the size of the largest file that is parsed. It is room for more
// than a million users.
const MaxSize = 256 << 20

const declaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"

// members holds the ids that an entry lists, by slot.
type members [maxSlots][]string

// A document is either file: its text, and the edits that wait to be written.
type document struct {
	source charset.XML
	text   string // source.Text
	schema map[string]bool
	root   element
	lists  []*list // by slot
	err    error   // of the first edit that failed
}

// parse reads data, and calls found with each entry and the slot of its list.
func (d *document) parse(path string, data []byte, root *shape, found func(slot int, v values, m members)) error {
	if len(data) > MaxSize {
		return badfile.TooLarge(path, badfile.Size(MaxSize))
	}
	var err error
	if d.source, err = charset.DecodeXML(data); err == nil {
		err = d.scan(root, found)
	}
	if bad, ok := errors.AsType[*flaw](err); ok {
		err = &charset.Error{
			Line:   charset.Line(d.source.Text, bad.offset),
			Reason: bad.reason + ": NiFi cannot start with this file; correct it, put a backup in its place, or move it away and restore a snapshot",
		}
	}
	if err != nil {
		return badfile.Invalid(path, err)
	}
	return nil
}

func (d *document) scan(root *shape, found func(slot int, v values, m members)) error {
	// Ids and names are parts of this string. Copying the text instead would
	// double the memory that a large file needs. It is never modified.
	d.text = unsafe.String(unsafe.SliceData(d.source.Text), len(d.source.Text))
	d.schema = map[string]bool{}
	for _, of := range root.slots {
		d.lists = append(d.lists, &list{doc: d, shape: of})
	}
	var listed members
	return newScanner(d.text, d.source.Body, d.schema, func(e element) {
		switch e.shape.role {
		case roleMember:
			if e.values[0] != "" {
				listed[e.slot] = append(listed[e.slot], e.values[0])
			}
		case roleEntry:
			slot := slices.IndexFunc(d.lists, func(l *list) bool { return l.entries() == e.shape })
			d.lists[slot].starts = append(d.lists[slot].starts, e.start)
			found(slot, e.values, listed.take())
		case roleList:
			d.lists[e.slot].element = e
		case roleRoot:
			d.root = e
		}
	}).document(root)
}

// take returns a copy without spare capacity, and empties m for reuse.
func (m *members) take() (taken members) {
	for slot, ids := range m {
		if len(ids) > 0 {
			taken[slot], m[slot] = slices.Clip(slices.Clone(ids)), ids[:0]
		}
	}
	return taken
}

func (d *document) fail(err error) {
	if d.err == nil && err != nil {
		d.err = fmt.Errorf("%w: %w", nifi.ErrInvalid, err)
	}
}

// HasEntries reports whether the file listed anything when it was read.
func (d *document) HasEntries() bool {
	return slices.ContainsFunc(d.lists, func(l *list) bool { return len(l.starts) > 0 })
}

// Changed reports whether the edits so far change the file, or have failed.
func (d *document) Changed() bool {
	return d.err != nil || slices.ContainsFunc(d.lists, (*list).changed)
}

// WriteTo writes the file with the edits so far. If an edit has failed, it
// writes nothing and returns that error.
func (d *document) WriteTo(w io.Writer) (int64, error) {
	if d.err != nil {
		return 0, d.err
	}
	var pieces [][]byte
	from := 0
	for _, s := range d.splices() {
		pieces = append(pieces, d.source.Text[from:s.start], s.text)
		from = s.end
	}
	return d.source.Encoding.Encode(w, append(pieces, d.source.Text[from:])...)
}

// Bytes returns what WriteTo would write. Later edits do not change it.
func (d *document) Bytes() ([]byte, error) {
	var out bytes.Buffer
	out.Grow(len(d.text))
	_, err := d.WriteTo(&out)
	return out.Bytes(), err
}
