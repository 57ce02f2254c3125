package testcluster

import (
	"strings"
	"testing"
)

func TestCopyArguments(t *testing.T) {
	for name, tt := range map[string]struct {
		args              string
		notFlags          int
		timeout, fallback string
		want              string
	}{
		"a limit of its own": {"-test.timeout=5m", 0, "5m0s", "1h", "-test.timeout=5m"},
		"no limit":           {"-test.timeout=0s -test.v", 0, "0s", "", "-test.timeout=0s -test.v -test.timeout=30m"},
		"a chosen fallback":  {"-test.v", 0, "0s", "1h", "-test.v -test.timeout=1h"},
		"other arguments":    {"-test.v -- -x y", 2, "0s", "", "-test.v -test.timeout=30m -- -x y"},
	} {
		got := strings.Join(copyArguments(strings.Fields(tt.args), tt.notFlags, tt.timeout, tt.fallback), " ")
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}
