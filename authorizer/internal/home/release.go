package home

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

var (
	frameworkArchive = regexp.MustCompile(`^nifi-(?:runtime|framework-nar|framework-api)-(\d+\.\d+\.\d+)(.*)\.[jn]ar$`)
	milestoneSuffix  = regexp.MustCompile(`^-M\d`)
)

// release is what is known of the installation beyond its version.
type release struct {
	exactVersion bool
	milestone    bool   // one of 2.0.0-M1 to M4
	extended     bool   // a vendor's build, or one with further extensions
	account      string // that NiFi's launcher switches to, if any
}

func (h *Home) readLib(lib string) {
	names := namesIn(lib)
	for _, name := range names {
		match := frameworkArchive.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		version, err := nifi.ParseVersion(match[1])
		h.Version, h.exactVersion, h.milestone = version, err == nil, milestoneSuffix.MatchString(match[2])
		foreign := func(name string) bool {
			return strings.HasSuffix(name, ".nar") && !strings.HasSuffix(name, match[1]+match[2]+".nar")
		}
		h.extended = strings.HasPrefix(match[2], ".") || slices.ContainsFunc(names, foreign)
		return
	}
}

// completeRelease adds what nifi.properties tells.
func (h *Home) completeRelease() {
	for key, dir := range h.props {
		addsExtensions := key == "nifi.nar.library.autoload.directory" || strings.HasPrefix(key, "nifi.nar.library.directory.")
		if !h.extended && addsExtensions {
			h.extended = len(namesIn(h.path(dir))) > 0
		}
	}
	if h.exactVersion {
		return
	}
	if h.Version.Major = h.props.majorVersion(); h.Version.Major == 2 && exists(h.path(h.props.jsonFlowOfNiFi1())) {
		h.Version.Major = 1
	}
}

// namesIn takes a missing folder for an empty one: a copy of the configuration has no lib.
func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// since reports whether NiFi is known to be 2.minor or later.
func (h *Home) since(minor int) bool {
	lateEnoughIn2 := h.Version.Major == 2 && h.Version.Minor >= minor
	return h.Version.Major > 2 || lateEnoughIn2
}

// seedsGroups reports whether NiFi knows the properties for initial groups,
// which came with 2.5. If only "2" is known, they are taken at their word.
func (h *Home) seedsGroups() bool {
	mayBeAny2 := !h.exactVersion && h.Version.Major != 1
	return h.since(5) || mayBeAny2
}

// loadsInOrder reports whether NiFi reads authorizers.xml as it does from 2.7:
// each provider is configured as it is read, a later one replaces an earlier one
// of its identifier, and a blank property counts as absent.
func (h *Home) loadsInOrder() bool { return h.since(7) }
