package nifi_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestIsPermanent(t *testing.T) {
	t.Parallel()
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
		if got := nifi.IsPermanent(tt.err); got != tt.want {
			t.Errorf("%s: IsPermanent() = %t, want %t", name, got, tt.want)
		}
	}
}
