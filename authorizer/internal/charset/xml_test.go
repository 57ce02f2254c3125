package charset

import (
	"encoding/binary"
	"testing"
)

func declare(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` }

func TestDecodeXML(t *testing.T) {
	for name, tt := range map[string]struct {
		data        []byte
		holdsUmlaut bool
		holdsKanji  bool
	}{
		"no declaration":      {[]byte("<ë/>"), true, true},
		"UTF-8":               {[]byte("\ufeff" + declare("utf-8") + "<ë/>"), true, true},
		"XML 1.1":             {[]byte("<?xml\tversion = '1.1'\nstandalone='no' ?><ë/>"), true, true},
		"ISO-8859-1":          {[]byte(declare("ISO-8859-1") + "<\xeb/>"), true, false},
		"latin1":              {[]byte(declare("latin1") + "<\xeb/>"), true, false},
		"windows-1252":        {[]byte(declare("windows-1252") + "<\xeb/>"), true, false},
		"Shift_JIS":           {[]byte(declare("Shift_JIS") + "<e/>"), false, true},
		"US-ASCII":            {[]byte(declare("US-ASCII") + "<e/>"), false, false},
		"UTF-16":              {utf16Of("\ufeff"+declare("UTF-16")+"<ë/>", binary.LittleEndian), true, true},
		"UTF-16 without mark": {utf16Of(declare("UTF-16BE")+"<ë/>", binary.BigEndian), true, true},
		"UTF-16, undeclared":  {utf16Of("\ufeff<ë/>", binary.BigEndian), true, true},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[bool]string{true: "<ë/>", false: "<e/>"}[tt.holdsUmlaut]
			doc, err := DecodeXML(tt.data)
			if err != nil || string(doc.Text[doc.Body:]) != want {
				t.Fatalf("DecodeXML() = %q from %d, %v; want %q", doc.Text, doc.Body, err, want)
			}
			if doc.Encoding.CanEncode('ë') != tt.holdsUmlaut || doc.Encoding.CanEncode('東') != tt.holdsKanji {
				t.Errorf("CanEncode() is wrong for %+v", doc.Encoding)
			}
			assertRoundTrip(t, tt.data, doc.Text, doc.Encoding)
		})
	}
}

func TestDecodeXMLRefusesWhatJavaDoes(t *testing.T) {
	for name, tt := range map[string]struct {
		data   []byte
		line   int
		reason string
	}{
		"ISO-8859-1, declared UTF-8": {[]byte(declare("UTF-8") + "\n<\xeb/>"), 2, "not valid UTF-8"},
		"UTF-8, declared US-ASCII":   {[]byte(declare("US-ASCII") + "\n\n<ë/>"), 3, "not valid US-ASCII"},
		"UTF-8, declared UTF-16":     {[]byte(declare("UTF-16") + "<a/>"), 1, `saved as UTF-8 but declares "UTF-16"`},
		"UTF-16, declared UTF-8":     {utf16Of("\ufeff"+declare("UTF-8"), binary.LittleEndian), 1, `saved as UTF-16LE but declares "UTF-8"`},
		"UTF-16 with no sign of it":  {utf16Of("<a/>", binary.LittleEndian), 1, "neither"},
		"UTF-32":                     {utf32Of("\ufeff<a/>", binary.LittleEndian), 1, "UTF-32"},
		"ASCII, declared EBCDIC":     {[]byte(declare("IBM037") + "<a/>"), 1, `declares "IBM037"`},
		"unknown encoding":           {[]byte(declare("klingon")), 1, "not supported"},
		"no version":                 {[]byte(`<?xml encoding="UTF-8"?>`), 1, "malformed"},
		"typographic quotes":         {[]byte(`<?xml version=“1.0”?>`), 1, "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := DecodeXML(tt.data)
			assertRefused(t, err, tt.line, tt.reason)
		})
	}
}
