package nifi_test

import (
	"encoding/json"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{"2.6.0": "2.6.0", "2.11": "2.11.0", "2.0.0-M4": "2.0.0", "1.28.1.2.2.9.0-1": "1.28.1"} {
		wantEqual(t, string(must(json.Marshal(must(nifi.ParseVersion(text))(t)))(t)), `"`+want+`"`)
	}
	for _, text := range []string{"", "2", "latest", "2.x", "v2.6.0"} {
		wantIs(t, errOf(nifi.ParseVersion(text)), nifi.ErrInvalid)
	}
}
