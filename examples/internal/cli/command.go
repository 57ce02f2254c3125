package cli

import "context"

// A Command is defined once, and runs both as a part of nifikit and, through
// [Command.Main], as a program of its own.
type Command struct {
	Name string
	// Summary is one line, without a full stop.
	Summary string
	// Synopsis follows the name in the help.
	Synopsis string
	// Example is command lines for nifikit, and comments.
	Example string
	// SuggestFor lists words that people may try instead of Name.
	SuggestFor []string

	// Define adds the command's flags, and returns what to do once they are
	// parsed. It must do nothing else: nifikit defines every command at each start.
	Define func(env Env, flags *Flags) Work

	// Subcommands stand instead of Define. Only nifikit has them.
	Subcommands []Command
}

// Work is what a command does. It returns nil for [ExitDone].
type Work func(ctx context.Context) error

// Main runs the command as a program of its own, and exits.
func (c Command) Main() { Main(c.Name, c.Run) }

// Run is the command as a [Program].
func (c Command) Run(ctx context.Context, env Env) error {
	flags := env.NewFlags(c.Synopsis)
	work := c.Define(env, flags)
	if err := flags.Parse(); err != nil {
		return err
	}
	return work(ctx)
}
