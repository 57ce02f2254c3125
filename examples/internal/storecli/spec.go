package storecli

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

// SpecFlags say where the spec is. Every command that reads one does so through them.
type SpecFlags struct {
	paths    []string
	encoding *string
}

// DefineSpec adds the flags --spec and --spec-encoding.
func DefineSpec(flags *cli.Flags) *SpecFlags {
	f := &SpecFlags{encoding: flags.String("spec-encoding", "", "the `encoding` of a spec that is not in UTF-8, such as windows-1252")}
	flags.Repeated(&f.paths, "spec", "the `path` of a spec in YAML or JSON, or of a folder of them")
	return f
}

// Require fails if no spec is named.
func (f *SpecFlags) Require() error {
	if len(f.paths) == 0 || slices.Contains(f.paths, "") {
		return cli.Usagef("--spec is required")
	}
	return nil
}

// Load reads, merges and validates the spec's files.
func (f *SpecFlags) Load() (authorizer.Spec, *authorizer.SpecSource, error) {
	files, err := authorizer.ReadSpecFiles(f.paths...)
	if err != nil {
		return authorizer.Spec{}, nil, err
	}
	for i := range files {
		files[i].Encoding = *f.encoding
	}
	return authorizer.ParseSpecFiles(files)
}
