package connection

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/internal/keyfile"
)

// A Context is a connection with a name.
type Context struct {
	Name     string
	Settings Settings
}

// A Config is the content of a config file.
type Config struct {
	// Path is the file.
	Path string
	// Current is the context to use if none is named. It may be empty.
	Current string

	// contexts have their paths as written.
	contexts map[string]Settings
	// document keeps comments and order for an edit.
	document *yaml.Node
}

// LoadConfig reads a config file. If it is missing, the error matches
// [os.ErrNotExist] and the config is empty but usable.
func LoadConfig(path string) (Config, error) {
	data, err := keyfile.Read(path)
	config, parseErr := parseConfig(keyfile.Text(data))
	config.Path = path
	if err == nil && parseErr != nil {
		err = fmt.Errorf("%s: %w", path, parseErr)
	}
	return config, err
}

// Names lists the contexts in order.
func (c Config) Names() []string { return slices.Sorted(maps.Keys(c.contexts)) }

// Context returns a context whose paths work from any folder. In the file, a
// relative path starts at the file's folder, and ~/ at the user's home.
func (c Config) Context(name string) (Context, error) {
	written, found := c.contexts[name]
	if !found {
		return Context{}, c.noSuchContext(name)
	}
	settings := maps.Clone(written)
	for _, d := range Definitions() {
		path := settings[d.Key]
		if !d.IsPath() || path == "" || filepath.IsAbs(path) {
			continue
		}
		settings[d.Key] = filepath.Join(filepath.Dir(c.Path), path)
		if inHome, ok := strings.CutPrefix(path, "~/"); ok {
			home, err := os.UserHomeDir()
			if err != nil {
				return Context{}, fmt.Errorf("%s: %s: %w", c.Path, path, err)
			}
			settings[d.Key] = filepath.Join(home, inHome)
		}
	}
	return Context{Name: name, Settings: settings}, nil
}

func (c Config) noSuchContext(name string) error {
	if len(c.contexts) == 0 {
		return fmt.Errorf("there is no context %q in %s: add it with nifikit context set", name, c.Path)
	}
	return fmt.Errorf("there is no context %q in %s, which has %q", name, c.Path, c.Names())
}
