package nifi

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/nifikit/nifikit/internal/keyfile"
)

// WithTokenFile authenticates with the bearer token in a file that something
// else keeps fresh, such as a sidecar. Each request uses what the file holds
// then. While it is missing or empty, as during its replacement, the last token
// stays in use; if there has been none, the error matches [ErrUnauthorized].
func WithTokenFile(file string) Option {
	return WithTokenSource((&tokenFile{path: file}).token)
}

type tokenFile struct {
	path string

	mu   sync.Mutex
	last string
}

// token reads the file each time. Its size and time of change would not do:
// two tokens are as long as each other, and a file's clock is coarse.
func (f *tokenFile) token(context.Context) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	data, err := keyfile.Read(f.path)
	switch token := strings.TrimSpace(string(keyfile.Text(data))); {
	case err == nil && isToken(token):
		f.last = token
	case f.last != "":
	case err != nil:
		return "", fmt.Errorf("%w: %w", ErrUnauthorized, err)
	default:
		return "", fmt.Errorf("%w: %s must hold a token and nothing else", ErrUnauthorized, f.path)
	}
	return f.last, nil
}
