package failure

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestLasting(t *testing.T) {
	for name, tt := range map[string]struct {
		err  error
		want bool
	}{
		"no error":     {nil, false},
		"an outage":    {nifi.ErrUnavailable, false},
		"a deadline":   {context.DeadlineExceeded, false},
		"wrapped":      {fmt.Errorf("list nodes: %w", nifi.ErrForbidden), true},
		"among others": {errors.Join(nifi.ErrUnreachable, nifi.ErrUnauthorized), true},
	} {
		if got := Lasting(tt.err); got != tt.want {
			t.Errorf("%s: Lasting() = %t, want %t", name, got, tt.want)
		}
	}
}
