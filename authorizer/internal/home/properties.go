package home

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/magiconair/properties"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/authorizer/internal/startup"
	"github.com/nifikit/nifikit/nifi"
)

const (
	flowKey     = "nifi.flow.configuration.file"
	flowJSONKey = "nifi.flow.configuration.json.file" // NiFi 1, where flowKey names an XML file

	identityMappingPrefix = "nifi.security.identity.mapping."
	groupMappingPrefix    = "nifi.security.group.mapping."

	markAsLatin1 = "\u00ef\u00bb\u00bf" // UTF-8's byte-order mark, as NiFi reads it
)

// settings is the content of nifi.properties.
type settings map[string]string

// readProperties also returns what NiFi would refuse or miss in the file.
func readProperties(path string) (settings, problems, error) {
	data, err := readConfig(path)
	if err != nil {
		return nil, nil, err
	}
	props, found, err := parseProperties(data)
	if err != nil {
		return nil, nil, badfile.Invalid(path, err)
	}
	for i := range found {
		found[i].Text = path + ":" + found[i].Text
	}
	return props, found, nil
}

// parseProperties reads bytes as ISO-8859-1 even where they look like UTF-8,
// because NiFi does, and an identity mapping must mean the same to both. Each
// problem's text begins with a line number.
func parseProperties(data []byte) (props settings, found problems, err error) {
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return nil, nil, &charset.Error{
			Line:   charset.Line(data, at),
			Reason: "a zero byte, as in UTF-16: NiFi reads this file only as ISO-8859-1, so save it as that",
		}
	}
	// The library is given one entry at a time, since it would hide a repeated key.
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	props = settings{}
	for line, entry := range entries(string(data)) {
		loaded, err := loader.LoadBytes([]byte(entry + "\n\n"))
		if err != nil {
			return nil, nil, &charset.Error{Line: line, Reason: `this is not a property: a backslash starts an escape, so write \\ or / in paths`}
		}
		for key, value := range loaded.Map() {
			if earlier, repeated := props[key]; repeated && earlier != value {
				found.add(startup.StopsStart, "keep only one of the lines", "%d: %.120s is set again, to another value", line, key)
			}
			if hidden, marked := strings.CutPrefix(key, markAsLatin1); marked && strings.HasPrefix(hidden, "nifi.") {
				found.add(startup.Ignored, "save the file without the mark", "%d: a byte-order mark hides %.120s from NiFi", line, hidden)
			}
			props[key] = value
		}
	}
	for key, value := range props {
		props[key] = strings.TrimFunc(value, func(r rune) bool { return r <= ' ' })
	}
	return props, found, nil
}

// entries yields each property with the lines that continue it, and the number of its first line.
func entries(text string) iter.Seq2[int, string] {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	continues := func(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }
	return func(yield func(int, string) bool) {
		for last := 0; last < len(lines); last++ {
			first := last
			// Java takes a line that begins with a separator for a property without a name.
			if start := strings.TrimLeft(lines[first], " \t\f"); start == "" || strings.ContainsAny(start[:1], "#!=:") {
				continue
			}
			for continues(lines[last]) && last+1 < len(lines) {
				last++
			}
			if !yield(first+1, strings.Join(lines[first:last+1], "\n")) {
				return
			}
		}
	}
}

func (s settings) get(key, fallback string) string { return cmp.Or(s[key], fallback) }

// jsonFlowOfNiFi1 returns the name that NiFi 1 gives the second of its flow files.
func (s settings) jsonFlowOfNiFi1() string {
	dir, name := path.Split(s.get(flowKey, "conf/flow.xml.gz"))
	if strings.Contains(name, ".xml") {
		return s.get(flowJSONKey, dir+strings.ReplaceAll(name, ".xml", ".json"))
	}
	return s.get(flowJSONKey, dir+strings.ReplaceAll(name, ".gz", "")+".json.gz")
}

// majorVersion tells NiFi 1 by its two flow files. It returns 0 if it cannot tell.
func (s settings) majorVersion() int {
	switch {
	case s[flowJSONKey] != "" || strings.Contains(path.Base(s[flowKey]), ".xml"):
		return 1
	case s[flowKey] != "":
		return 2
	}
	return 0
}

func (s settings) identityMappings() []nifi.IdentityMapping { return s.mappings(identityMappingPrefix) }

// mappings returns the mappings in NiFi's order, without those that NiFi skips.
func (s settings) mappings(prefix string) (mappings []nifi.IdentityMapping) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		key, ok := strings.CutPrefix(name, prefix+"pattern.")
		if !ok {
			continue
		}
		m := nifi.IdentityMapping{Key: key, Pattern: s[name], Value: s[prefix+"value."+key], Transform: s.get(prefix+"transform."+key, "NONE")}
		knownTransform := m.Transform == "NONE" || m.Transform == "UPPER" || m.Transform == "LOWER"
		if m.Pattern != "" && m.Value != "" && knownTransform {
			mappings = append(mappings, m)
		}
	}
	return mappings
}
