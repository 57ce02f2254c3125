package storecli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

// readLimit is just past what ParseSpec accepts, so that an endless file is refused too.
const readLimit = 64<<20 + 1

// SpecFlags say where the spec is. Every command that reads one does so through them.
type SpecFlags struct{ file, encoding *string }

// DefineSpec adds the flags --spec and --spec-encoding.
func DefineSpec(flags *cli.Flags) *SpecFlags {
	return &SpecFlags{
		file:     flags.String("spec", "", "the spec `file`, in YAML or JSON"),
		encoding: flags.String("spec-encoding", "", "the `encoding` of a spec that is not in UTF-8, such as windows-1252"),
	}
}

// Require fails if no spec is named.
func (f *SpecFlags) Require() error {
	if *f.file == "" {
		return cli.Usagef("--spec is required")
	}
	return nil
}

// Load reads and validates the spec. Its error has a line for each fault, with the file's name.
func (f *SpecFlags) Load() (authorizer.Spec, error) {
	file, err := os.Open(*f.file)
	if err != nil {
		return authorizer.Spec{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, readLimit))
	if err != nil {
		return authorizer.Spec{}, err
	}
	spec, err := authorizer.ParseSpecEncoded(data, *f.encoding)
	if err != nil {
		var faults []error
		for line := range strings.SplitSeq(err.Error(), "\n") {
			faults = append(faults, fmt.Errorf("%s: %s", *f.file, line))
		}
		return authorizer.Spec{}, errors.Join(faults...)
	}
	return spec, nil
}
