package authorizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

// ParseSpec reads a spec in YAML or JSON and validates it. Errors wrap
// [ErrInvalidSpec] and give a line number.
//
// The text is UTF-8, or UTF-16 with a byte order mark, with any line ends. For
// other encodings see [ParseSpecEncoded]. Names such as no and 007 stay text,
// and an action may be spelled R, read or READ. Unknown keys are errors.
//
// It refuses more than 64 MiB, nesting deeper than 32, and more than four
// million values, as written or with YAML's aliases expanded. Those errors
// also wrap [nifi.ErrTooLarge].
func ParseSpec(data []byte) (Spec, error) { return ParseSpecEncoded(data, "") }

// ParseSpecEncoded is [ParseSpec] for text in the encoding with this IANA name,
// such as windows-1250, ISO-8859-1, Shift_JIS or UTF-16LE. With an empty name
// it is ParseSpec.
//
// Legacy encodings cannot be told apart, so the wrong one gives wrong names
// without an error: read the plan before applying it. Text that is valid UTF-8
// beyond ASCII is refused under a legacy name.
func ParseSpecEncoded(data []byte, encoding string) (Spec, error) {
	spec, err := parseSpec(data, encoding)
	if err != nil {
		return Spec{}, fmt.Errorf("%w: %w", ErrInvalidSpec, err)
	}
	return spec, nil
}

func specText(data []byte, encoding string) ([]byte, error) {
	if encoding != "" {
		return charset.DecodeAs(data, encoding)
	}
	text, err := charset.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: save it as UTF-8, or name its encoding, such as windows-1252, with ParseSpecEncoded", err)
	}
	return text, nil
}

func parseSpec(data []byte, encoding string) (Spec, error) {
	if len(data) > maxSpecSize {
		return Spec{}, fmt.Errorf("%w: a spec may have %d MiB: split it into several", nifi.ErrTooLarge, maxSpecSize>>20)
	}
	data, err := specText(data, encoding)
	if err != nil {
		return Spec{}, err
	}
	if err := checkWrittenValues(data); err != nil {
		return Spec{}, err
	}
	root, err := parseDocument(data)
	if err != nil {
		return Spec{}, err
	}
	var spec Spec
	var d decoder
	if err := d.decode(root, reflect.ValueOf(&spec).Elem(), 0); err != nil {
		return Spec{}, err
	}
	if err := d.checkSplitNames(&spec); err != nil {
		return Spec{}, err
	}
	if fault, ok := errors.AsType[*fieldError](spec.check()); ok {
		return Spec{}, lineError(find(root, fault.place).Line, "%w", fault)
	}
	return spec, nil
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// parseDocument reads JSON with its own parser, because YAML's refuses some of JSON's escapes.
func parseDocument(data []byte) (*yaml.Node, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return parseYAML(data)
	}
	jsonErr := json.Unmarshal(data, new(json.RawMessage))
	if jsonErr == nil {
		return newJSONReader(data).node(0)
	}
	root, err := parseYAML(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](jsonErr); ok && err != nil {
		return nil, lineError(charset.Line(data, int(syntax.Offset)), "%w", syntax)
	}
	return root, err
}

func parseYAML(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New(`it is empty: a spec that asks for nothing says "version: 1"`)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, yamlError(data, err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, lineError(document.Line, "a second document starts here: merge the two, or apply them one by one")
		default:
			root = document.Content[0]
		}
	}
}

// yamlError starts with a line number, which the library leaves out on the
// first line, for control characters and for unknown anchors.
func yamlError(data []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasSuffix(message, "cannot start any token") {
		message += ": indent with spaces, not tabs, and quote text that starts with @, ` or %"
	}
	offset := 0
	switch anchor, unknown := strings.CutPrefix(message, "unknown anchor '"); {
	case strings.HasPrefix(message, "line "):
		return errors.New(message)
	case unknown:
		offset = bytes.Index(data, []byte("*"+strings.TrimSuffix(anchor, "' referenced")))
	case strings.HasPrefix(message, "control characters"):
		offset = bytes.IndexFunc(data, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) })
	}
	return lineError(charset.Line(data, max(offset, 0)), "%s", message)
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// find returns the node at a place, or the nearest one above it.
func find(node *yaml.Node, place []string) *yaml.Node {
	for _, step := range place {
		i, err := strconv.Atoi(step)
		if err != nil {
			i = valueIndex(node, step)
		}
		if i < 0 || i >= len(node.Content) {
			break
		}
		node = node.Content[i]
	}
	return node
}

func valueIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

// jsonReader turns valid JSON into YAML's tree, so that one decoder serves both.
type jsonReader struct {
	tokens *json.Decoder
	data   []byte
	offset int64
	line   int
}

func newJSONReader(data []byte) *jsonReader {
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	return &jsonReader{tokens: tokens, data: data, line: 1}
}

func (r *jsonReader) node(depth int) (*yaml.Node, error) {
	token, err := r.tokens.Token()
	if err != nil {
		return nil, lineError(r.line, "%w", err)
	}
	end := r.tokens.InputOffset()
	r.line += charset.Line(r.data[r.offset:], int(end-r.offset)) - 1
	r.offset = end

	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case json.Delim:
		return node, r.children(node, token, depth)
	case string:
		node.Value, node.Style = token, yaml.DoubleQuotedStyle
	case nil:
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, nil
}

func (r *jsonReader) children(parent *yaml.Node, open json.Delim, depth int) error {
	if depth >= maxSpecDepth {
		return tooDeep(parent)
	}
	parent.Kind = yaml.MappingNode
	if open == '[' {
		parent.Kind = yaml.SequenceNode
	}
	for r.tokens.More() {
		child, err := r.node(depth + 1)
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	parent.Content = slices.Clip(parent.Content)
	_, err := r.tokens.Token()
	return err
}
