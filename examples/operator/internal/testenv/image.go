package testenv

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var buildStep = regexp.MustCompile(`(?m)^RUN (go build .*)$`)

// Build runs the build step of an example's Dockerfile, with its output in the folder out.
func Build(tb testing.TB, example, out string) {
	tb.Helper()
	dockerfile, err := os.ReadFile(Path("examples", example, "Dockerfile"))
	if err != nil {
		tb.Fatal(err)
	}
	step := string(buildStep.FindSubmatch(dockerfile)[1])
	args := strings.Fields(step)
	args[slices.Index(args, "/out/")] = out
	cmd := exec.CommandContext(tb.Context(), args[0], args[1:]...)
	cmd.Dir = Path()
	if output, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%s: %v\n%s", step, err, output)
	}
}
