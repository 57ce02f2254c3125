// Package keyfile reads certificates, keys and passwords from files as people
// save them.
package keyfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is far above the largest public bundle of authorities.
const maxBytes = 16 << 20

// Read returns a file's bytes as they are. It refuses more than 16 MiB.
func Read(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxBytes+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", file, maxBytes>>20)
	}
	return data, err
}

// Text undoes what Windows does to text: a byte order mark, and PowerShell's UTF-16.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

var (
	lineBreak  = regexp.MustCompile(`[ \t]*[\r\n]\s*`)
	gluedBlock = regexp.MustCompile(`-----\x{FEFF}?-----BEGIN|\x{FEFF}-----BEGIN`)
)

// PEM is [Text] that also undoes indentation, and the joining of files without
// a final newline.
func PEM(data []byte) []byte {
	data = gluedBlock.ReplaceAllFunc(Text(data), func(joint []byte) []byte {
		if bytes.HasPrefix(joint, []byte("-----")) {
			return []byte("-----\n-----BEGIN")
		}
		return []byte("-----BEGIN")
	})
	return lineBreak.ReplaceAll(bytes.TrimSpace(data), []byte("\n"))
}
