package charset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func utf16Of(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func utf32Of(text string, order binary.AppendByteOrder) (data []byte) {
	for _, r := range text {
		data = order.AppendUint32(data, uint32(r))
	}
	return data
}

func assertRoundTrip(t *testing.T, data, text []byte, enc Encoding) {
	t.Helper()
	var again bytes.Buffer
	n, err := enc.Encode(&again, text[:len(text)/2], text[len(text)/2:])
	if err != nil || !bytes.Equal(again.Bytes(), data) || n != int64(len(data)) {
		t.Errorf("Encode() wrote %q and returned %d, %v; want %q", again.Bytes(), n, err, data)
	}
}

func assertRefused(t *testing.T, err error, line int, reason string) {
	t.Helper()
	if bad, ok := errors.AsType[*Error](err); !ok || bad.Line != line || !strings.Contains(bad.Reason, reason) {
		t.Errorf("error = %v, want %q on line %d", err, reason, line)
	}
}

func TestDecode(t *testing.T) {
	const text = "a: Zoë\r\nb: 東京 🙂"
	for name, tt := range map[string]struct {
		data []byte
		want string
	}{
		"empty":              {nil, ""},
		"UTF-8":              {[]byte(text + "\ufffd"), text + "\ufffd"},
		"UTF-8 with mark":    {[]byte("\ufeff" + text), text},
		"UTF-16LE with mark": {utf16Of("\ufeff"+text, binary.LittleEndian), text},
		"UTF-16BE with mark": {utf16Of("\ufeff"+text, binary.BigEndian), text},
	} {
		if got, err := Decode(tt.data); err != nil || string(got) != tt.want {
			t.Errorf("%s: Decode() = %q, %v; want %q", name, got, err, tt.want)
		}
	}
}

func TestDecodeGuessesNothing(t *testing.T) {
	for name, tt := range map[string]struct {
		data []byte
		line int
	}{
		"a code page":         {[]byte("a\n\xa3ukasz"), 2},
		"two encodings":       {[]byte("Zoë\nZo\xeb"), 2},
		"mark, then not":      {[]byte("\ufeffa\rZo\xeb"), 2},
		"half a code unit":    {append(utf16Of("\ufeffa\r\nb", binary.LittleEndian), 'c'), 2},
		"half a pair":         {append(utf16Of("\ufeffa\nb", binary.BigEndian), 0xd8, 0, 0, 'c'), 2},
		"UTF-16 without mark": {utf16Of("a", binary.LittleEndian), 1},
		"UTF-32":              {utf32Of("\ufeffa", binary.LittleEndian), 1},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Decode(tt.data)
			assertRefused(t, err, tt.line, "neither UTF-8 nor UTF-16")
		})
	}
}

func TestDecodeAsRefusesTheWrongEncoding(t *testing.T) {
	for _, tt := range []struct{ data, encoding, want string }{
		{"a\n\x81", "windows-1252", "line 2: the text is not windows-1252"},
		{"Zoë", "windows-1252", "name no encoding"},
		{"\ufeffa", "ISO-8859-1", "name no encoding"},
		{"\xff\xfea\x00", "ISO-8859-1", "the text is not ISO-8859-1"},
		{"Zo\xeb", "utf-8", "neither UTF-8"},
		{"a", "ANSI", `"ANSI" is unknown`},
		{"a", "UTF-7", `"UTF-7" is unknown`},
	} {
		if _, err := DecodeAs([]byte(tt.data), tt.encoding); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("DecodeAs(%q, %s) = %v, want %q", tt.data, tt.encoding, err, tt.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range [][]byte{
		[]byte("\ufeffZoë"), []byte("Zo\xeb"), utf16Of("\ufeff🙂", binary.BigEndian), utf32Of("a", binary.LittleEndian),
		[]byte(declare("ISO-8859-1") + "\xeb"), utf16Of(declare("UTF-16")+"<a/>", binary.LittleEndian),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode(data); err == nil && !utf8.Valid(text) {
			t.Errorf("the text %q is not UTF-8", text)
		}
		if doc, err := DecodeXML(data); err == nil {
			if !utf8.Valid(doc.Text) {
				t.Errorf("the document %q is not UTF-8", doc.Text)
			}
			assertRoundTrip(t, data, doc.Text, doc.Encoding)
		}
	})
}
