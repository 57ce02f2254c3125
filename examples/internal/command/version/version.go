// Package version prints which nifikit this is.
package version

import (
	"context"
	"fmt"
	"runtime"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

// Command is "nifikit version".
var Command = cli.Command{
	Name:    "version",
	Summary: "Print the version of nifikit; doctor prints NiFi's",
	Example: "nifikit version",
	Define:  define,
}

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	asJSON := flags.JSON()
	return func(context.Context) error {
		b := build{Version: cli.Version(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
		if *asJSON {
			return env.PrintJSON(b)
		}
		_, err := fmt.Fprintf(env.Stdout, "nifikit %s, built with %s for %s\n", b.Version, b.Go, b.Platform)
		return err
	}
}
