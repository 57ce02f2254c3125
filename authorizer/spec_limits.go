package authorizer

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

const (
	maxSpecSize  = 64 << 20
	maxSpecFiles = 10_000
	maxSpecDepth = 32
	// maxSpecValues is about what maxSpecSize holds of an export. Only denser
	// text, or aliases, reach it first.
	maxSpecValues = 4_000_000
	// maxExpandedText bounds the work that aliases of a long name can cause.
	maxExpandedText = 4 * maxSpecSize
)

// adviceToSplit warns that one part's exact lists would remove what another part adds.
const adviceToSplit = "apply it in several parts, and keep all that an owns, exclusive or exact entry covers in the same part as that entry"

func checkSize(files, bytes int) error {
	switch {
	case bytes > maxSpecSize:
		return fmt.Errorf("%w: a spec may have %d MiB in all: %s", nifi.ErrTooLarge, maxSpecSize>>20, adviceToSplit)
	case files > maxSpecFiles:
		return fmt.Errorf("%w: a spec may have %d files: join some", nifi.ErrTooLarge, maxSpecFiles)
	}
	return nil
}

// A specSize measures all files of a spec: as written, and as aliases are followed.
type specSize struct{ written, values, text int }

// addWritten refuses too many values before the parser builds its tree,
// which takes up to 350 bytes for each. It counts the punctuation that can
// start a value, also within names and comments, so it never counts too few.
func (s *specSize) addWritten(text []byte) error {
	for i, c := range text {
		switch c {
		case ',', ':', '[', '{', '?':
			s.written++
		case '-':
			if partOfWord := i+1 < len(text) && text[i+1] > ' ' && text[i+1] <= '~'; !partOfWord {
				s.written++
			}
		}
		if s.written > maxSpecValues {
			return lineError(charset.Line(text, i), "%w: a spec may have %d values in all: %s", nifi.ErrTooLarge, maxSpecValues, adviceToSplit)
		}
	}
	return nil
}

func (s *specSize) addExpanded(node *yaml.Node) error {
	if node.Kind == yaml.AliasNode { // what it stands for is counted
		return nil
	}
	s.values++
	s.text += len(node.Value)
	if s.values > maxSpecValues || s.text > maxExpandedText {
		return lineError(node.Line, "%w: with its aliases expanded, a spec may have %d values and %d MiB: grant to one group instead of repeating a list",
			nifi.ErrTooLarge, maxSpecValues, maxExpandedText>>20)
	}
	return nil
}

func tooDeep(node *yaml.Node) error {
	return lineError(node.Line, "%w: nested more than %d levels deep", nifi.ErrTooLarge, maxSpecDepth)
}
