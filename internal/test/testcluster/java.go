package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// java is an installed Java runtime.
type java struct {
	home    string
	release int
}

func (j java) command() string { return filepath.Join(j.home, "bin", "java") }

func (j java) suits(d distribution) bool {
	if d.legacy() {
		return j.release >= 11 && j.release <= 21
	}
	return j.release >= 21
}

// javaHomes lists where to look for Java, best first.
func javaHomes() []string {
	var homes []string
	if home := os.Getenv("JAVA_HOME"); home != "" {
		homes = append(homes, home)
	}
	if command, err := exec.LookPath("java"); err == nil {
		if command, err = filepath.EvalSymlinks(command); err == nil {
			homes = append(homes, filepath.Dir(filepath.Dir(command)))
		}
	}
	for _, pattern := range []string{"/usr/lib/jvm/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home"} {
		installed, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		homes = append(homes, installed...)
	}
	return homes
}

// javaVersion matches a runtime's release file. Java 8 calls itself 1.8.
var javaVersion = regexp.MustCompile(`(?m)^JAVA_VERSION="(?:1\.)?(\d+)`)

// pickJava returns the first of homes that can run d.
func pickJava(d distribution, homes []string) (java, error) {
	var unsuited []string
	for _, home := range homes {
		description, _ := os.ReadFile(filepath.Join(home, "release")) // without one, it is no runtime
		match := javaVersion.FindSubmatch(description)
		if match == nil {
			continue
		}
		release, _ := strconv.Atoi(string(match[1]))
		j := java{home: home, release: release}
		if j.suits(d) {
			return j, nil
		}
		unsuited = append(unsuited, fmt.Sprintf("Java %d in %s", release, home))
	}
	want := "21 or later"
	if d.legacy() {
		want = "11 to 21"
	}
	return java{}, fmt.Errorf("NiFi %s needs Java %s, and found [%s]: install one, or set JAVA_HOME",
		d.version, want, strings.Join(unsuited, ", "))
}

// commonFlags trade peak speed, which no test reaches, for a quick start.
func commonFlags(hostsFile string) []string {
	return []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
		"-Djava.net.preferIPv4Stack=true",
		"-Djdk.net.hosts.file=" + hostsFile, // never wait on DNS
	}
}

// startJava runs Java in home, with its output in logs/console.log.
func (c *Cluster) startJava(home string, args ...string) (*process, error) {
	if err := os.MkdirAll(filepath.Join(home, "logs"), 0o700); err != nil {
		return nil, err
	}
	console, err := os.Create(filepath.Join(home, consoleLog))
	if err != nil {
		return nil, err
	}
	defer func() { _ = console.Close() }() // the child has its own handle
	cmd := exec.Command(c.bench.java.command(), append(commonFlags(c.hostsFile()), args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, console, console
	return startFavoured(cmd)
}
