package badfile

import (
	"errors"
	"testing"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

func TestErrors(t *testing.T) {
	for want, tt := range map[string]struct{ err, kind error }{
		`a:3: saw \x1b[2J`:                        {Invalid("a", &charset.Error{Line: 3, Reason: "saw \x1b[2J"}), nifi.ErrInvalid},
		`a: saw \n here`:                          {Invalid("a", errors.New("saw \n here")), nifi.ErrInvalid},
		"a: the file is past the limit of 16 MiB": {TooLarge("a", Size(16<<20)), nifi.ErrTooLarge},
	} {
		if tt.err.Error() != want || !errors.Is(tt.err, tt.kind) {
			t.Errorf("error = %q, want %q, matching %q", tt.err, want, tt.kind)
		}
	}
}
