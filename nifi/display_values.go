package nifi

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The node list holds some values only as text for display, in the server's
// time zone and locale. This file reads them back.

// A zone is the server's time zone. Its abbreviation alone is ambiguous.
type zone struct {
	name   string
	offset time.Duration
}

// serverZone compares a connected node's heartbeat, which is seconds old, with
// the date of the response.
func serverZone(nodes []nodeJSON, date time.Time) zone {
	for _, n := range nodes {
		if wall, name, ok := splitTimestamp(n.Heartbeat); ok && n.Status == Connected && !date.IsZero() {
			return zone{name: name, offset: wall.Sub(date).Round(15 * time.Minute)}
		}
	}
	return zone{}
}

// parse returns the zero time for a timestamp in a zone that it does not know.
func (z zone) parse(timestamp string) time.Time {
	wall, name, ok := splitTimestamp(timestamp)
	switch {
	case !ok:
	case name == "UTC", name == "GMT":
		return wall
	case name == z.name:
		return wall.Add(-z.offset)
	}
	return time.Time{}
}

func splitTimestamp(timestamp string) (wall time.Time, zoneName string, ok bool) {
	const layout = "01/02/2006 15:04:05 "
	if len(timestamp) <= len(layout) {
		return time.Time{}, "", false
	}
	wall, err := time.Parse(layout, timestamp[:len(layout)])
	return wall, timestamp[len(layout):], err == nil
}

// queuedText matches "1,234 / 5.6 MB". A size has at most two decimals, which
// tells them from a group of thousands in any locale.
var queuedText = regexp.MustCompile(`^(\d[^/]*) / (\d.*?)(?:[.,](\d{1,2}))? (bytes|KB|MB|GB|TB)$`)

func parseQueued(s string) *Queue {
	m := queuedText.FindStringSubmatch(s)
	if m == nil {
		return nil
	}
	count, countErr := strconv.ParseInt(digits(m[1]), 10, 64)
	size, sizeErr := strconv.ParseFloat(digits(m[2])+"."+m[3], 64)
	if countErr != nil || sizeErr != nil {
		return nil
	}
	power := slices.Index([]string{"bytes", "KB", "MB", "GB", "TB"}, m[4])
	return &Queue{FlowFiles: count, Bytes: int64(math.Round(math.Ldexp(size, 10*power)))}
}

func digits(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}
