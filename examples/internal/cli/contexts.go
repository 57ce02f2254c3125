package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/nifikit/nifikit/examples/internal/connection"
)

// ConfigFlag says which file holds the contexts.
type ConfigFlag struct{ flags *Flags }

// Config returns the flag --config, which it defines on first use.
func (f *Flags) Config() *ConfigFlag {
	if f.Lookup("config") == nil {
		f.String("config", "", "the `file` of contexts (default nifikit/config.yaml in the user's config folder)")
	}
	return &ConfigFlag{flags: f}
}

// Path returns the file that the flag or NIFIKIT_CONFIG names, or the default.
func (c *ConfigFlag) Path() (string, error) {
	if err := c.flags.RefuseEmpty("config"); err != nil {
		return "", err
	}
	if named := c.named(); named != "" {
		return named, nil
	}
	if c.flags.env.ConfigDir == "" {
		return "", Usagef("this user has no folder for configuration: give --config or NIFIKIT_CONFIG")
	}
	return filepath.Join(c.flags.env.ConfigDir, "nifikit", "config.yaml"), nil
}

func (c *ConfigFlag) named() string {
	return cmp.Or(c.flags.given["config"], c.flags.env.Getenv("NIFIKIT_CONFIG"))
}

// Load reads the file. Only the default one may be missing.
func (c *ConfigFlag) Load() (connection.Config, error) {
	path, err := c.Path()
	if err != nil {
		return connection.Config{}, err
	}
	config, err := connection.LoadConfig(path)
	if errors.Is(err, os.ErrNotExist) && c.named() == "" {
		return config, nil
	}
	if err != nil {
		return config, Exit(ExitUsage, err)
	}
	return config, nil
}

// RefuseEmpty fails if one of these flags is given without a value, as when a
// shell variable is not set. The current context must not step in for it.
func (f *Flags) RefuseEmpty(names ...string) error {
	for _, name := range names {
		if value, given := f.given[name]; given && value == "" {
			return Usagef("--%s is empty", name)
		}
	}
	return nil
}

// choose merges the flags with the variables and the context, if the program uses those.
func (c *Connection) choose() (connection.Choice, error) {
	env := c.flags.env
	sources := connection.Sources{Flags: c.settings(), ContextIsFlag: c.flags.Given("context")}
	if env.UsesContexts {
		sources.Variables = connection.FromVariables(env.Getenv)
		if err := c.addContext(&sources); err != nil {
			return connection.Choice{}, err
		}
	}
	choice := connection.Choose(sources)
	if choice.Settings[connection.URL] == "" && env.UsesContexts {
		return choice, Usagef("no NiFi is named: give --url, set NIFIKIT_URL, or choose a context with --context or nifikit context use")
	}
	if choice.Settings.Login() != sources.Flags.Login() {
		if err := c.flags.RefuseEmpty(connection.LoginFlags()...); err != nil {
			return choice, err
		}
	}
	for _, unused := range choice.Unused {
		env.Progressf("note: %s", unused)
	}
	return choice, nil
}

func (c *Connection) addContext(sources *connection.Sources) error {
	env := c.flags.env
	if err := c.flags.RefuseEmpty("context", "config"); err != nil {
		return err
	}
	name := cmp.Or(*c.context, env.Getenv("NIFIKIT_CONTEXT"))
	if name == "" && c.config.named() == "" && env.ConfigDir == "" {
		return nil
	}
	config, err := c.config.Load()
	if name = cmp.Or(name, config.Current); err == nil && name != "" {
		sources.Context, err = config.Context(name)
	}
	hasOwnURL := sources.Flags[connection.URL] != "" || sources.Variables[connection.URL] != ""
	switch {
	case err == nil:
		return nil
	case hasOwnURL && !sources.ContextIsFlag: // a broken file must not stand in the way of a repair
		env.Progressf("warning: no context is used: %v", err)
		return nil
	}
	return Exit(ExitUsage, err)
}
