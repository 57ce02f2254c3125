package nifi

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
)

// Version is a release of NiFi. It is a string such as "2.6.0" in JSON.
type Version struct {
	Major, Minor, Patch int
}

var versionText = regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:$|[-.+])`)

// ParseVersion reads "2.6.0" or "2.6". It ignores a suffix, as in "2.0.0-M4"
// or a vendor's "1.28.1.2.2.9.0-1".
func ParseVersion(s string) (Version, error) {
	m := versionText.FindStringSubmatch(s)
	if m == nil {
		return Version{}, invalidf("version %q does not look like 2.6.0", s)
	}
	var parts [3]int
	for i, number := range m[1:] {
		parts[i], _ = strconv.Atoi(number) // a missing patch level is zero
	}
	return Version{Major: parts[0], Minor: parts[1], Patch: parts[2]}, nil
}

// String returns the version as "2.6.0".
func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// CheckSupported returns an error for a release before 1.28, the oldest that
// this module is tested on. No call refuses such a NiFi, but answers may be
// missing or wrong.
func (v Version) CheckSupported() error {
	if !v.reaches(Version{Major: 1, Minor: 28}) {
		return fmt.Errorf("NiFi %s is older than 1.28, the oldest supported release, so results may be wrong: upgrade NiFi", v)
	}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

// Version returns the release that the answering node runs.
//
// Endpoint: GET /flow/about. Needs read on /flow.
func (c *Client) Version(ctx context.Context) (Version, error) {
	var reply aboutReply
	if err := c.do(ctx, get("/flow/about", needsFlow), &reply); err != nil {
		return Version{}, fmt.Errorf("read version: %w", err)
	}
	return *reply.About.Version, nil
}

type aboutReply struct {
	About struct {
		Version *Version `json:"version"`
	} `json:"about"`
}

func (r *aboutReply) check() error { return require(r.About.Version != nil) }
