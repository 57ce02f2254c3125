package authorizer

import (
	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

const (
	maxSpecSize  = 64 << 20
	maxSpecDepth = 32
	// maxSpecValues is about what maxSpecSize holds of an export. Only denser
	// text, or aliases, reach it first.
	maxSpecValues = 4_000_000
	// maxExpandedText bounds the work that aliases of a long name can cause.
	maxExpandedText = 4 * maxSpecSize
)

// checkWrittenValues refuses too many values before the parser builds its tree,
// which takes up to 350 bytes for each. It counts the punctuation that can
// start a value, also within names and comments, so it never counts too few.
func checkWrittenValues(text []byte) error {
	values := 0
	for i, c := range text {
		switch c {
		case ',', ':', '[', '{', '?':
			values++
		case '-':
			if partOfWord := i+1 < len(text) && text[i+1] > ' ' && text[i+1] <= '~'; !partOfWord {
				values++
			}
		}
		if values > maxSpecValues {
			return lineError(charset.Line(text, i), "%w: a spec may have %d values: split it into several", nifi.ErrTooLarge, maxSpecValues)
		}
	}
	return nil
}

// An expansion measures a spec as its aliases are followed.
type expansion struct{ values, text int }

func (e *expansion) add(node *yaml.Node) error {
	if node.Kind == yaml.AliasNode { // what it stands for is counted
		return nil
	}
	e.values++
	e.text += len(node.Value)
	if e.values > maxSpecValues || e.text > maxExpandedText {
		return lineError(node.Line, "%w: with its aliases expanded, a spec may have %d values and %d MiB: grant to one group instead of repeating a list",
			nifi.ErrTooLarge, maxSpecValues, maxExpandedText>>20)
	}
	return nil
}

func tooDeep(node *yaml.Node) error {
	return lineError(node.Line, "%w: nested more than %d levels deep", nifi.ErrTooLarge, maxSpecDepth)
}
