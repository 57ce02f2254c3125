package connection

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/internal/text"
)

// The keys at the top of a config file.
const (
	currentKey  = "current-context"
	contextsKey = "contexts"
)

// parseConfig never quotes a value in an error, since one may be a misplaced secret.
func parseConfig(data []byte) (Config, error) {
	config := Config{contexts: map[string]Settings{}}
	var err error
	if config.document, err = parseDocument(data); err != nil {
		return config, err
	}
	top, err := entriesOf(config.document.Content[0], "the file")
	if err != nil {
		return config, err
	}
	for _, entry := range top {
		switch entry.key {
		case currentKey:
			config.Current, err = entry.text()
		case contextsKey:
			config.contexts, err = parseContexts(entry.value)
		default:
			err = entry.errorf("unknown key %q: the file has %s and %s", entry.key, currentKey, contextsKey)
		}
		if err != nil {
			return config, err
		}
	}
	return config, nil
}

// parseDocument returns a document with one node, which for an empty file is an empty mapping.
func parseDocument(data []byte) (*yaml.Node, error) {
	if !utf8.Valid(data) || bytes.ContainsRune(data, 0) {
		return nil, errors.New("it is neither UTF-8 nor UTF-16 with a byte order mark: save it as UTF-8")
	}
	var found *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		document := new(yaml.Node)
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return cmp.Or(found, emptyDocument(data)), nil
		case err != nil:
			return nil, withCause(data, err)
		case isNull(document.Content[0]):
		case found != nil:
			return nil, fmt.Errorf("line %d: a second document starts here: put all contexts into one", document.Line)
		default:
			found = document
		}
	}
}

// withCause adds to a syntax error what pasting from a page or a chat often leaves in a file.
func withCause(data []byte, err error) error {
	for i, line := range strings.Split(string(data), "\n") {
		switch trimmed := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(trimmed, "\t"):
			return fmt.Errorf("%w: line %d is indented with a tab: use spaces", err, i+1)
		case strings.HasPrefix(trimmed, "```"):
			return fmt.Errorf("%w: line %d is a Markdown fence: delete it", err, i+1)
		case strings.Contains(trimmed, "\u00a0"):
			return fmt.Errorf("%w: line %d has a no-break space: type a plain one", err, i+1)
		}
	}
	return err
}

// emptyDocument keeps the comments of a file that has nothing else, which YAML's parser drops.
func emptyDocument(data []byte) *yaml.Node {
	document := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			document.HeadComment += line + "\n"
		}
	}
	return document
}

func parseContexts(node *yaml.Node) (map[string]Settings, error) {
	entries, err := entriesOf(node, contextsKey)
	if err != nil {
		return nil, err
	}
	contexts := map[string]Settings{}
	for _, entry := range entries {
		if err := text.CheckName(entry.key); err != nil {
			return nil, entry.errorf("%w", err)
		}
		if contexts[entry.key], err = parseSettings(entry); err != nil {
			return nil, err
		}
	}
	return contexts, nil
}

func parseSettings(context entry) (Settings, error) {
	entries, err := entriesOf(context.value, fmt.Sprintf("context %q", context.key))
	if err != nil {
		return nil, err
	}
	settings := Settings{}
	for _, entry := range entries {
		value, err := entry.setting()
		if err != nil {
			return nil, err
		}
		if value != "" {
			settings[Key(entry.key)] = value
		}
	}
	if err := settings.checkStorable(); err != nil {
		return nil, context.errorf("context %q: %w", context.key, err)
	}
	return settings, nil
}

// checkStorable requires a URL, which ties the credentials to one NiFi. They
// may be incomplete, since flags and variables can add to them.
func (s Settings) checkStorable() error {
	if len(s.List(URL)) == 0 {
		return errors.New("it needs a url")
	}
	for _, raw := range append(s.List(URL), s.List(OIDCTokenURL)...) {
		scheme, rest, _ := strings.Cut(raw, "://")
		host, _, _ := strings.Cut(rest, "/")
		isWeb := strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")
		switch {
		case !isWeb || host == "" || strings.Contains(raw, " "):
			return errors.New("a URL must look like https://host:8443, with commas between several")
		case strings.Contains(rest, "@"):
			return errors.New("a URL must not hold a user or password: use user and password-file")
		}
	}
	return nil
}

// An entry is a key of a mapping, with its value.
type entry struct {
	key   string
	line  int
	value *yaml.Node
}

// entriesOf lists a mapping in the order of its lines, with aliases and merges resolved.
func entriesOf(node *yaml.Node, what string) ([]entry, error) {
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return nil, fmt.Errorf("line %d: %s must hold lines of the form \"name: value\"", node.Line, what)
	}
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		if faults, ok := errors.AsType[*yaml.TypeError](err); ok {
			return nil, errors.New(faults.Errors[0])
		}
		return nil, fmt.Errorf("line %d: %w", node.Line, err)
	}
	var entries []entry
	for key, value := range values {
		line := value.Line
		if i := keyIndex(node, key); i >= 0 {
			line = node.Content[i].Line
		}
		entries = append(entries, entry{key: key, line: line, value: cmp.Or(value.Alias, &value)})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(a.line-b.line, strings.Compare(a.key, b.key)) })
	return entries, nil
}

// keyIndex returns where a key is in a mapping's content, or -1. Its value follows it.
func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func (e entry) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", e.line, fmt.Errorf(format, args...))
}

func (e entry) text() (string, error) {
	switch {
	case isNull(e.value):
		return "", nil
	case e.value.Kind != yaml.ScalarNode:
		return "", e.errorf("%s takes one value", e.key)
	}
	return e.value.Value, nil
}

func (e entry) setting() (string, error) {
	d, known := definitionOf(Key(e.key))
	if !known {
		if file, isSecret := definitionOf(Key(e.key + "-file")); isSecret {
			return "", e.errorf("a config file holds no secrets: put the %s into a file of its own, and name that with %s", e.key, file.Key)
		}
		var keys []string
		for _, d := range Definitions() {
			keys = append(keys, string(d.Key))
		}
		return "", e.errorf("unknown key %q: a context has %s", e.key, strings.Join(keys, ", "))
	}
	if d.Kind != List || e.value.Kind != yaml.SequenceNode {
		return e.text()
	}
	var values []string
	if e.value.Decode(&values) != nil {
		return "", e.errorf("%s takes a value, or a list of values", e.key)
	}
	return strings.Join(values, ","), nil
}

func definitionOf(key Key) (Definition, bool) {
	for _, d := range Definitions() {
		if d.Key == key {
			return d, true
		}
	}
	return Definition{}, false
}
