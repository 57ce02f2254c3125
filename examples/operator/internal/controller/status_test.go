package controller

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

func TestOnlyANewProblemIsAnEvent(t *testing.T) {
	failed := func(err error) []metav1.Condition { return failure(err, "A", "B").conditions }
	for name, tt := range map[string]struct {
		before, now []metav1.Condition
		want        int
	}{
		"first seen":      {nil, failed(nifi.ErrForbidden), 1},
		"in other words":  {failed(errors.New("one")), failed(errors.New("two")), 0},
		"another problem": {failed(nifi.ErrForbidden), failed(authorizer.ErrLockOut), 1},
		"an outage":       {nil, failed(nifi.ErrUnreachable), 0},
		"mended":          {failed(nifi.ErrForbidden), []metav1.Condition{condition("A", metav1.ConditionTrue, "Done", "")}, 0},
	} {
		if got := newProblems(tt.before, tt.now); len(got) != tt.want {
			t.Errorf("%s: problems = %v, want %d", name, got, tt.want)
		}
	}
}

func TestShortenKeepsCharactersWhole(t *testing.T) {
	for padding := range 3 {
		got := shorten(strings.Repeat("x", padding) + strings.Repeat("東", maxMessage))
		if len(got) > maxMessage || !utf8.ValidString(got) || !strings.HasSuffix(got, "東...") {
			t.Errorf("padding %d: %d bytes that end in %q", padding, len(got), got[len(got)-9:])
		}
	}
}
