package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"

	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
)

var buildStep = regexp.MustCompile(`(?m)^RUN (go build .*)$`)

// build runs the build step of an example's Dockerfile, and returns the folder of its output.
func build(t *testing.T, example string) string {
	t.Helper()
	out := t.TempDir()
	step := buildStep.FindStringSubmatch(read(t, "examples", example, "Dockerfile"))[1]
	args := strings.Fields(step)
	args[slices.Index(args, "/out/")] = out
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = testenv.Path()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", step, err, output)
	}
	return out
}

// buildPrograms returns a folder with the programs of the recipe's image. Each
// is given -help after its flags, so it judges those and does nothing else.
func buildPrograms(t *testing.T) string {
	t.Helper()
	built, wrapped := build(t, "kubernetes"), t.TempDir()
	programs, err := os.ReadDir(built)
	check(t, err)
	for _, program := range programs {
		script := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\" -help\n", filepath.Join(built, program.Name()))
		check(t, os.WriteFile(filepath.Join(wrapped, program.Name()), []byte(script), 0o700))
	}
	return wrapped
}

var usageLine = regexp.MustCompile(`^Usage: (\w+)`)

// runCommands runs every command, probe and hook of a pod, and names the programs that answered.
func runCommands(t *testing.T, server *testenv.Server, programs string, pod corev1.PodSpec) (ran []string) {
	t.Helper()
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, command := range commandsOf(container) {
			cmd := server.Shell(t, fmt.Sprintf(`PATH='%s':$PATH; exec "$@"`, programs))
			cmd.Args = append(cmd.Args, "sh")
			for _, arg := range command {
				cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, ">/proc/1/fd/1", "")) // the container's log
			}
			cmd.Env = append(cmd.Env, variablesOf(t, server, container)...)
			output, err := cmd.CombinedOutput()
			if usage := usageLine.FindSubmatch(output); err != nil || usage == nil {
				t.Errorf("%q: %v\n%s", command, err, output)
			} else {
				ran = append(ran, string(usage[1]))
			}
		}
	}
	return ran
}

func commandsOf(container corev1.Container) (commands [][]string) {
	if len(container.Command) > 0 && container.Command[0] != "prepare-conf" {
		commands = append(commands, container.Command)
	}
	if probe := container.ReadinessProbe; probe != nil {
		commands = append(commands, probe.Exec.Command)
	}
	if hooks := container.Lifecycle; hooks != nil {
		commands = append(commands, hooks.PreStop.Exec.Command)
	}
	return commands
}

// variablesOf gives each variable of a container a value, though not its real one.
func variablesOf(t *testing.T, server *testenv.Server, container corev1.Container) (variables []string) {
	for _, source := range container.EnvFrom {
		var configMap corev1.ConfigMap
		get(t, server, source.ConfigMapRef.Name, &configMap)
		for name := range configMap.Data {
			variables = append(variables, name+"=x")
		}
	}
	for _, variable := range container.Env {
		variables = append(variables, variable.Name+"=x")
	}
	return variables
}

func TestTheOperatorsImageHoldsTheProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("links the operator once more")
	}
	output, err := exec.CommandContext(t.Context(), filepath.Join(build(t, "operator"), "operator"), "-help").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "Usage: operator") {
		t.Errorf("operator -help: %v\n%s", err, output)
	}
}

func TestPrepareConfKeepsWhatNiFiWrote(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the script is for the image's GNU sed")
	}
	home, volume := t.TempDir(), t.TempDir()
	check(t, os.CopyFS(filepath.Join(home, "conf"), fstest.MapFS{
		"nifi.properties": {Data: []byte("new=1\nnifi.security.user.authorizer=single-user-authorizer\n")},
	}))
	check(t, os.CopyFS(volume, fstest.MapFS{"nifi.properties": {Data: []byte("old=1\n")}, "users.xml": {Data: []byte("<tenants/>")}}))

	cmd := exec.CommandContext(t.Context(), testenv.Path("examples/kubernetes/prepare-conf"), volume)
	cmd.Env = append(os.Environ(), "NIFI_HOME="+home)
	check(t, cmd.Run())
	for file, want := range map[string]string{
		"nifi.properties": "new=1\nnifi.security.user.authorizer=managed-authorizer\n", "users.xml": "<tenants/>",
	} {
		if got, err := os.ReadFile(filepath.Join(volume, file)); string(got) != want {
			t.Errorf("%s = %q, %v; want %q", file, got, err, want)
		}
	}
}
