package authorizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/nifi"
)

// ParseSpec reads a spec in YAML or JSON and validates it. The error is a
// [*SpecErrors], which lists every mistake with its line, and matches
// [ErrInvalidSpec]. Only bad syntax or a limit ends the search early.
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
	spec, _, err := ParseSpecFiles([]SpecFile{{Data: data, Encoding: encoding}})
	return spec, err
}

// ParseSpecFiles is [ParseSpec] for a spec in one or more files, such as those
// that [ReadSpecFiles] returns. Their order does not matter, each may use what
// another declares, and the limits hold for all together.
//
// Lists are joined, and so are the entries of a user or a group that several
// files declare. It is an error, which names both files and lines, if they
// disagree about its id, external or renamedFrom, if one adds to what another
// calls exact, or if they define one role in two ways.
func ParseSpecFiles(files []SpecFile) (Spec, *SpecSource, error) {
	var list errorList
	d := decoder{errors: &list}
	decoded, complete := d.decodeFiles(files)
	if !complete { // what the rest seems to lack may be in the file that could not be read
		return Spec{}, nil, list.err()
	}
	spec, source := merger{&list}.merge(decoded)
	d.checkSplitNames(&spec)
	list.addFaults(source, spec.check())
	if err := list.err(); err != nil {
		return Spec{}, nil, err
	}
	return spec, source, nil
}

// decodeFiles decodes in the order of the files' names, and reports whether each could be read.
func (d *decoder) decodeFiles(files []SpecFile) (decoded []sourced, complete bool) {
	files = slices.SortedFunc(slices.Values(files), func(a, b SpecFile) int { return strings.Compare(a.Name, b.Name) })
	if name, err := checkFileList(files); err != nil {
		d.errors.addFileError(name, err)
		return nil, false
	}
	for _, file := range files {
		spec, err := d.decodeFile(file)
		if err == nil {
			decoded = append(decoded, spec)
			continue
		}
		if d.errors.addFileError(file.Name, err); errors.Is(err, nifi.ErrTooLarge) {
			break
		}
	}
	return decoded, len(decoded) == len(files)
}

// checkFileList checks sorted files before any is parsed, and names the one at fault.
func checkFileList(files []SpecFile) (name string, err error) {
	if len(files) == 0 {
		return "", errors.New("no file was given")
	}
	size := 0
	for i, file := range files {
		if i > 0 && file.Name == files[i-1].Name {
			return file.Name, errors.New("two files have this name: give each its own")
		}
		size += len(file.Data)
		if err := checkSize(i+1, size); err != nil {
			return file.Name, err
		}
	}
	return "", nil
}

// decodeFile returns an error only if the file cannot be read to its end.
func (d *decoder) decodeFile(file SpecFile) (sourced, error) {
	data, err := specText(file.Data, file.Encoding)
	if err != nil {
		return sourced{}, err
	}
	if err := d.size.addWritten(data); err != nil {
		return sourced{}, err
	}
	root, err := parseDocument(data)
	if err != nil {
		return sourced{}, err
	}
	if err := checkWrittenVersion(root); err != nil {
		return sourced{}, err
	}
	spec := sourced{reflect.ValueOf(new(Spec)).Elem(), &origin{position: position{file.Name, root.Line, root.Column}}}
	return spec, d.decode(root, spec, 0)
}

// checkWrittenVersion refuses another version before its keys are called unknown.
func checkWrittenVersion(root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		var version int
		if value := root.Content[i+1]; root.Content[i].Value == "version" && value.Decode(&version) == nil && checkVersion(version) != nil {
			return lineError(value.Line, "version: %w", checkVersion(version))
		}
	}
	return nil
}

func specText(data []byte, encoding string) (text []byte, err error) {
	var fix string
	if encoding != "" {
		text, err = charset.DecodeAs(data, encoding)
	} else {
		text, err = charset.Decode(data)
		fix = ": save it as UTF-8, or name its encoding, such as windows-1252, with ParseSpecEncoded"
	}
	if garbled, ok := errors.AsType[*charset.Error](err); ok {
		return nil, lineError(garbled.Line, "%s%s", garbled.Reason, fix)
	}
	return text, err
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

// yamlError finds the line, which the library leaves out on the
// first line, for control characters and for unknown anchors.
func yamlError(data []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasSuffix(message, "cannot start any token") {
		message += ": indent with spaces, not tabs, and quote text that starts with @, ` or %"
	}
	if at := bytes.Index(data, []byte(":\u00a0")); at >= 0 {
		message += fmt.Sprintf(" (line %d has a no-break space after a colon, where YAML needs a plain one)", charset.Line(data, at))
	}
	var line, offset int
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
		return lineError(line, "%s", message)
	}
	switch anchor, unknown := strings.CutPrefix(message, "unknown anchor '"); {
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

	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Column: int(end)} // a column only tells values apart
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
