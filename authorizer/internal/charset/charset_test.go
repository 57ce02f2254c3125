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
	const text = "a: Zoë\r\nb: 東京 🙂 \ufffd"
	for name, tt := range map[string]struct {
		data []byte
		want string
	}{
		"empty":              {nil, ""},
		"UTF-8":              {[]byte(text), text},
		"UTF-8 with mark":    {[]byte("\ufeff" + text), text},
		"UTF-16LE":           {utf16Of(text, binary.LittleEndian), text},
		"UTF-16BE":           {utf16Of(text, binary.BigEndian), text},
		"UTF-16LE with mark": {utf16Of("\ufeff"+text, binary.LittleEndian), text},
		"UTF-16BE with mark": {utf16Of("\ufeff"+text, binary.BigEndian), text},
		"UTF-32LE":           {utf32Of(text, binary.LittleEndian), text},
		"UTF-32BE with mark": {utf32Of("\ufeff"+text, binary.BigEndian), text},
		"ISO-8859-1":         {[]byte("a: Zo\xeb"), "a: Zoë"},
		"Windows-1252":       {[]byte("a: O\x92Neil"), "a: O’Neil"},
	} {
		t.Run(name, func(t *testing.T) {
			got, enc, err := Decode(tt.data)
			if err != nil || string(got) != tt.want {
				t.Fatalf("Decode() = %q, %v; want %q", got, err, tt.want)
			}
			assertRoundTrip(t, tt.data, got, enc)
		})
	}
}

func TestDecodeRefusesWhatItWouldGarble(t *testing.T) {
	for name, data := range map[string][]byte{
		"two encodings":       []byte("Zoë\nZo\xeb"),
		"mark, then not":      []byte("\ufeffa\rZo\xeb"),
		"half a code unit":    append(utf16Of("a\r\nb", binary.LittleEndian), 'c'),
		"half a pair":         append(utf16Of("a\nb", binary.BigEndian), 0xd8, 0, 0, 'c'),
		"undefined character": []byte("a\n\x81"),
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := Decode(data)
			assertRefused(t, err, 2, "save the file as UTF-8")
		})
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
		check := func(text []byte, enc Encoding) {
			if !utf8.Valid(text) {
				t.Errorf("the text %q is not UTF-8", text)
			}
			assertRoundTrip(t, data, text, enc)
		}
		if text, enc, err := Decode(data); err == nil {
			check(text, enc)
		}
		if doc, err := DecodeXML(data); err == nil {
			check(doc.Text, doc.Encoding)
		}
	})
}
