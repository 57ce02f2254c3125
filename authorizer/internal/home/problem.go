package home

import (
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// problems collects what is wrong with a home.
type problems []startup.Problem

func (ps *problems) add(effect startup.Effect, fix, format string, args ...any) {
	*ps = append(*ps, startup.Problem{Effect: effect, Text: fmt.Sprintf(format, args...), Fix: fix})
}

// addAt adds a problem with a provider in authorizers.xml.
func (ps *problems) addAt(p *provider, effect startup.Effect, fix, format string, args ...any) {
	ps.add(effect, fix, "%s: %s %s", p.place, p, fmt.Sprintf(format, args...))
}
