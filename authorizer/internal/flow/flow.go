// Package flow reads what access control needs from NiFi's flow file: the
// tree of process groups, and the group that holds each component.
package flow

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/nifi"
)

// The limits on a flow.
const (
	MaxSize  = 1 << 30 // bytes, unpacked
	MaxDepth = 2000    // process groups within each other
)

// Flow is the structure of a flow. Its ids are those that policies use, which
// the file calls instance identifiers.
type Flow struct {
	Root nifi.ProcessGroupTree
	// Parents maps each component and group to the group that holds it. The
	// root, and what belongs to the controller, map to "".
	Parents map[string]string
	// Kinds maps each id in Parents to the start of its resource, such as "/processors/".
	Kinds map[string]nifi.Resource
	// Names maps the ids of components to their names, which may be empty.
	Names map[string]string
	// Contexts are the parameter contexts, with what each inherits from.
	Contexts []Context
	// XML is set for the older of NiFi 1's two formats, which NiFi 2 cannot read.
	XML bool
}

// A Context is a parameter context.
type Context struct {
	ID       string   `json:"instanceIdentifier"`
	Name     string   `json:"name"`
	Inherits []string `json:"inheritedParameterContexts"` // by name
	Provider string   `json:"parameterProvider"`          // by id
}

// Read returns the flow in the file at path. As NiFi does, it takes a missing
// or empty file for no flow, and returns nil.
func Read(path string) (*Flow, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	flow, err := unpack(io.NewSectionReader(file, 0, info.Size()), MaxSize)
	if limit, ok := errors.AsType[pastLimit](err); ok {
		return nil, badfile.TooLarge(path, string(limit))
	}
	if err != nil && !errors.As(err, new(*fs.PathError)) {
		return nil, badfile.Invalid(path, fmt.Errorf(
			"the flow is damaged (%w): put back a copy from NiFi's archive folder or from another node", err))
	}
	return flow, err
}

// pastLimit is an error that names the limit.
type pastLimit string

func (p pastLimit) Error() string { return "past the limit of " + string(p) }

func unpack(packed *io.SectionReader, limit int64) (*Flow, error) {
	if packed.Size() == 0 {
		return nil, nil
	}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	tooLarge := pastLimit(badfile.Size(limit) + " unpacked")
	if claimedSize(packed) > limit {
		return nil, tooLarge + ", or else it is cut off"
	}
	limited := &io.LimitedReader{R: unpacked, N: limit + 1}
	flow, err := parseEither(bufio.NewReader(limited))
	if err == nil {
		_, err = io.Copy(io.Discard, limited) // the checksum comes last
	}
	if limited.N == 0 {
		return nil, tooLarge
	}
	return flow, err
}

// claimedSize returns the unpacked size that ends a gzip file, which lets a
// flow that is too large be refused unread. In a file that is cut off those
// bytes are noise, so a size that no compression could reach counts as zero.
func claimedSize(packed *io.SectionReader) int64 {
	const bestRatio = 1032
	var trailer [4]byte
	if _, err := packed.ReadAt(trailer[:], packed.Size()-int64(len(trailer))); err != nil {
		return 0
	}
	if size := int64(binary.LittleEndian.Uint32(trailer[:])); size <= packed.Size()*bestRatio {
		return size
	}
	return 0
}
