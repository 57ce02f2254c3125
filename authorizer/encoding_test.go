package authorizer_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/nifikit/nifikit/authorizer"
)

// The cases include every encoding that the first release took without being told.
func TestASpecInALegacyEncodingOpensOnceThatIsNamed(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, user string
		codec      encoding.Encoding
	}{
		{"windows-1250", "Łukasz", charmap.Windows1250},
		{"windows-1252", "O’Neil", charmap.Windows1252},
		{"iso-8859-1", "zoë", charmap.ISO8859_1},
		{"Shift_JIS", "東京", japanese.ShiftJIS},
		{"UTF-16LE", "Łukasz", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"UTF-16BE", "alice", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		{"UTF-32", "Łukasz", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
		{"UTF-32LE", "Łukasz", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
		{"UTF-32BE", "Łukasz", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	} {
		clean := []byte(strings.ReplaceAll(storedSpec(t), "alice", tt.user))
		saved := must(tt.codec.NewEncoder().Bytes(clean))(t)
		if _, err := authorizer.ParseSpec(saved); !errors.Is(err, authorizer.ErrInvalidSpec) || !strings.Contains(err.Error(), "ParseSpecEncoded") {
			t.Errorf("%s: got %v, want a refusal that names the option", tt.name, err)
		}
		got, err := authorizer.ParseSpecEncoded(saved, tt.name)
		if diff := cmp.Diff(must(authorizer.ParseSpec(clean))(t), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", tt.name, err, diff)
		}
	}
}

func TestASnapshotThatIsNoLongerUTF8IsDamaged(t *testing.T) {
	t.Parallel()
	data := must(json.Marshal(must(authorizer.LoadSnapshot("testdata/snapshot-v1.json"))(t)))(t)
	data[bytes.Index(data, []byte("alice"))] |= 0x80
	_, err := authorizer.ParseSnapshot(data)
	wantError(t, err, authorizer.ErrDamaged)
}
