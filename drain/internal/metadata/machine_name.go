package metadata

import (
	"fmt"
	"regexp"
	"sync/atomic"
)

// A MachineName is asked for until the service has answered once. It is safe for concurrent use.
type MachineName struct {
	// Key is where the service shows it, and What says what it is. Both are for errors.
	Key, What string
	// Form tells it from the answer of some other server.
	Form *regexp.Regexp

	known atomic.Pointer[string]
}

// Get calls ask only while the name is not known.
func (m *MachineName) Get(ask func() (string, error)) (string, error) {
	if name := m.known.Load(); name != nil {
		return *name, nil
	}
	name, err := ask()
	if err != nil {
		return "", err
	}
	if !m.Form.MatchString(name) {
		return "", fmt.Errorf("metadata %s: %.80q is not %s: check the endpoint", m.Key, name, m.What)
	}
	m.known.Store(&name)
	return name, nil
}
