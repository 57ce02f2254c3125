package testcluster

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// These variables are how Main instructs the copy of the test binary that it runs.
const (
	envDistribution = "NIFIKIT_TESTCLUSTER_DISTRIBUTION"
	envWorkDir      = "NIFIKIT_TESTCLUSTER_DIR"
	envIsolated     = "NIFIKIT_TESTCLUSTER_ISOLATED"
)

const (
	defaultTimeout = "30m"
	// exitNoLoopback is how the copy says that its namespace is of no use.
	exitNoLoopback = 77
)

var errInterrupted = errors.New("interrupted")

// Main runs the tests once for each NiFi distribution, and returns the status
// for TestMain to exit with. Each run is a copy of the test binary, which has
// the machine's one cluster to itself. If there is no distribution, Main says so
// and runs the tests once, skipping those that ask for a cluster.
func Main(m *testing.M) int {
	flag.Parse()
	if home := os.Getenv(envDistribution); home != "" {
		return runTests(m, home)
	}
	if flagValue("test.list") != "" {
		return m.Run()
	}
	cache := filepath.Join(cacheDir(), "nifikit")
	distributions, err := findDistributions(os.Getenv("NIFI_HOME"), cache)
	if err != nil {
		sayf("%v", err)
		return 1
	}
	if len(distributions) == 0 {
		sayf("no NiFi found, so no test runs against a real one: unpack a release into %s, or set NIFI_HOME", cache)
		current = &bench{}
		return m.Run()
	}
	status := 0
	for _, d := range distributions {
		if err := runCopy(d); err != nil {
			sayf("NiFi %s: FAILED: %v", d.version, err)
			status = 1
			if errors.Is(err, errInterrupted) {
				break
			}
		}
	}
	return status
}

// runTests is Main in the copy.
func runTests(m *testing.M, home string) int {
	if os.Getenv(envIsolated) != "" {
		if err := raiseLoopback(); err != nil {
			sayf("%v", err)
			return exitNoLoopback
		}
	}
	b, err := newBench(home, os.Getenv(envWorkDir))
	if err != nil {
		sayf("%v", err)
		return 1
	}
	current = b
	defer b.vacate()
	return m.Run()
}

// runCopy waits for its turn, and runs the tests against d.
func runCopy(d distribution) error {
	lock := flock.New(lockFile(), flock.SetPermissions(0o666))
	if free, err := lock.TryLock(); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	} else if !free {
		sayf("waiting for another test binary to release %s", lock.Path())
		if err := lock.Lock(); err != nil {
			return fmt.Errorf("lock %s: %w", lock.Path(), err)
		}
	}
	defer func() { _ = lock.Unlock() }()

	dir, err := os.MkdirTemp("", "nifikit-cluster-")
	if err != nil {
		return err
	}
	sayf("NiFi %s from %s, in %s", d.version, d.home, dir)
	began := time.Now()
	if err := runIsolated(d, dir); err != nil {
		keepEvidence(dir)
		return fmt.Errorf("%w; the logs are in %s", err, dir)
	}
	sayf("NiFi %s: passed in %s", d.version, time.Since(began).Round(time.Second))
	return os.RemoveAll(dir)
}

// runIsolated runs the copy in a network namespace, or else without one.
func runIsolated(d distribution, dir string) error {
	cmd, err := copyCommand(d, dir)
	if err != nil {
		return err
	}
	if isolate(cmd) {
		cmd.Env = append(cmd.Env, envIsolated+"=1")
		err := supervise(cmd)
		if started := cmd.ProcessState != nil; started && cmd.ProcessState.ExitCode() != exitNoLoopback {
			return err
		}
	}
	sayf("no network namespace can be made here, so the cluster protocol ports are open on every interface")
	if cmd, err = copyCommand(d, dir); err != nil {
		return err
	}
	return supervise(cmd)
}

func copyCommand(d distribution, dir string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, copyArguments(os.Args[1:], flag.NArg(), flagValue("test.timeout"), os.Getenv("NIFI_TEST_TIMEOUT"))...)
	cmd.Env = append(os.Environ(), envDistribution+"="+d.home, envWorkDir+"="+dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd, nil
}

// copyArguments repeats args, of which the last few are not flags. A copy always
// has a time limit, or a test that hangs would hold the lock for good.
func copyArguments(args []string, notFlags int, timeout, fallback string) []string {
	if timeout != "0s" {
		return args
	}
	end := len(args) - notFlags
	if end > 0 && args[end-1] == "--" {
		end--
	}
	return slices.Insert(slices.Clone(args), end, "-test.timeout="+cmp.Or(fallback, defaultTimeout))
}

// supervise runs cmd to its end, and passes on the signals that ask for one.
func supervise(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	defer signal.Stop(signals)
	p, err := startProcess(cmd)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		return p.err
	case s := <-signals:
		p.signal(s)
		p.endsWithin(5 * time.Second) // time to print its stacks
		p.kill()
		return errInterrupted
	}
}

// keepEvidence cuts dir down to what explains a failure.
func keepEvidence(dir string) {
	for _, bulk := range []string{"*/*/work", "*/*/*_repository", "bin"} {
		paths, _ := filepath.Glob(filepath.Join(dir, bulk))
		for _, path := range paths {
			_ = os.RemoveAll(path) // what stays only takes up space
		}
	}
}

// lockFile ignores TMPDIR where it can, since all processes must agree on it.
func lockFile() string {
	dir := "/tmp"
	if runtime.GOOS == "windows" {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "nifikit-testcluster.lock")
}

func cacheDir() string {
	if dir, err := os.UserCacheDir(); err == nil {
		return dir
	}
	return os.TempDir()
}

func flagValue(name string) string { return flag.Lookup(name).Value.String() }

func sayf(format string, args ...any) { fmt.Printf("testcluster: "+format+"\n", args...) }
