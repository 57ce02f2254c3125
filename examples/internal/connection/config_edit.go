package connection

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/internal/text"
)

// EditConfig lets edit change a config file, which need not exist, and saves
// the result with its comments. Concurrent edits take turns.
func EditConfig(ctx context.Context, path string, edit func(*Config) error) error {
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	lock := flock.New(target + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()

	config, err := LoadConfig(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := edit(&config); err != nil {
		return err
	}
	data, err := config.encode()
	if err != nil {
		return err
	}
	return replaceFile(target, data)
}

// Use makes a context the current one.
func (c *Config) Use(name string) error {
	if _, found := c.contexts[name]; !found {
		return c.noSuchContext(name)
	}
	c.Current = name
	setValue(c.document.Content[0], currentKey, textNode(name))
	return nil
}

// Set adds a context, or changes one as [Settings.With] does, and takes the
// keys in unset out of it. Paths are stored as absolute ones.
func (c *Config) Set(name string, changes Settings, unset []Key) error {
	if err := text.CheckName(name); err != nil {
		return err
	}
	changes, err := changes.withAbsolutePaths()
	if err != nil {
		return err
	}
	before := c.contexts[name]
	after := before.With(changes)
	maps.DeleteFunc(after, func(key Key, _ string) bool { return slices.Contains(unset, key) })
	if err := after.checkStorable(); err != nil {
		return fmt.Errorf("context %q: %w", name, err)
	}
	if err := after.Check(); err != nil {
		return fmt.Errorf("context %q: %w", name, err)
	}

	c.contexts[name] = after
	node := mappingAt(mappingAt(c.document.Content[0], contextsKey), name)
	for _, d := range Definitions() {
		switch values := after.List(d.Key); {
		case after[d.Key] == before[d.Key]:
		case !after.has(d.Key):
			deleteKey(node, string(d.Key))
		case d.Kind == List && len(values) > 1:
			list := &yaml.Node{Kind: yaml.SequenceNode}
			for _, value := range values {
				list.Content = append(list.Content, textNode(value))
			}
			setValue(node, string(d.Key), list)
		default:
			setValue(node, string(d.Key), textNode(after[d.Key]))
		}
	}
	return nil
}

// Delete removes a context. If it was the current one, none is.
func (c *Config) Delete(name string) error {
	if _, found := c.contexts[name]; !found {
		return c.noSuchContext(name)
	}
	delete(c.contexts, name)
	deleteKey(mappingAt(c.document.Content[0], contextsKey), name)
	if c.Current == name {
		c.Current = ""
		deleteKey(c.document.Content[0], currentKey)
	}
	return nil
}

func (s Settings) withAbsolutePaths() (Settings, error) {
	s = maps.Clone(s)
	for _, d := range Definitions() {
		if !d.IsPath() || !s.has(d.Key) || strings.HasPrefix(s[d.Key], "~/") {
			continue
		}
		var err error
		if s[d.Key], err = filepath.Abs(s[d.Key]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// encode reads its own output again, because through an anchor an edit of one
// context can reach another.
func (c *Config) encode() ([]byte, error) {
	var data bytes.Buffer
	encoder := yaml.NewEncoder(&data)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(c.document), encoder.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	saved, err := parseConfig(data.Bytes())
	if err != nil || saved.Current != c.Current || !maps.EqualFunc(saved.contexts, c.contexts, maps.Equal) {
		return nil, fmt.Errorf("%s shares settings through YAML anchors, which this change would upset: make it in an editor", c.Path)
	}
	return data.Bytes(), nil
}

func textNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

// mappingAt returns the mapping under key, which it adds if need be.
func mappingAt(mapping *yaml.Node, key string) *yaml.Node {
	if i := keyIndex(mapping, key); i >= 0 && len(mapping.Content[i+1].Content) > 0 {
		return mapping.Content[i+1]
	}
	added := &yaml.Node{Kind: yaml.MappingNode}
	setValue(mapping, key, added)
	return added
}

func setValue(mapping *yaml.Node, key string, value *yaml.Node) {
	i := keyIndex(mapping, key)
	if i < 0 {
		mapping.Content = append(mapping.Content, textNode(key), value)
		return
	}
	if value.Kind == yaml.ScalarNode {
		value.LineComment = mapping.Content[i+1].LineComment
	}
	mapping.Content[i+1] = value
}

func deleteKey(mapping *yaml.Node, key string) {
	if i := keyIndex(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

// replaceFile never leaves half a file. A new one is private, and an old one keeps its mode.
func replaceFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, file.Chmod(old.Mode().Perm()))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
