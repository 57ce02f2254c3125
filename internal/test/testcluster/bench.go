package testcluster

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// bench is what a test binary needs to run clusters of one distribution.
type bench struct {
	dist   distribution // zero if none was found
	java   java
	dir    string
	warm   string   // the warm folder, once it is filled
	active *Cluster // the one cluster that may be running
	shared *Cluster // the active one, if Shared started it
	broken error    // why Shared could not start one
}

// current is set by Main. It is global because testing gives a test no other way
// to reach what TestMain has prepared.
var current *bench

func newBench(home, dir string) (*bench, error) {
	d, err := openDistribution(home)
	if err != nil {
		return nil, err
	}
	j, err := pickJava(d, javaHomes())
	if err != nil {
		return nil, err
	}
	return &bench{dist: d, java: j, dir: dir}, nil
}

// vacate ends the active cluster.
func (b *bench) vacate() {
	if b.active != nil {
		b.active.close()
	}
	b.active, b.shared = nil, nil
}

func (b *bench) start(opts Options) (*Cluster, error) {
	b.vacate()
	if err := b.warmUp(); err != nil {
		return nil, err
	}
	began := time.Now()
	c, err := layOut(b, opts)
	if err != nil {
		return nil, err
	}
	b.active = c
	if opts.LayoutOnly {
		return c, nil
	}
	if err := c.boot(); err != nil {
		b.vacate()
		return nil, err
	}
	sayf("NiFi %s: started %d node(s) in %s", b.dist.version, len(c.Nodes), time.Since(began).Round(100*time.Millisecond))
	return c, nil
}

func benchFor(tb testing.TB) *bench {
	tb.Helper()
	if current == nil {
		tb.Fatal("testcluster: the package's TestMain must call testcluster.Main")
	}
	if current.dist.home == "" {
		tb.Skip("no NiFi found")
	}
	return current
}

// Version returns the version of NiFi that the tests are running against, such
// as "2.6.0", without starting it.
func Version(tb testing.TB) string {
	tb.Helper()
	return benchFor(tb).dist.version
}

// Installation returns the folders of that NiFi and of a Java that runs it, for a
// test that starts NiFi in its own way. Both are only to be read.
func Installation(tb testing.TB) (nifiHome, javaHome string) {
	tb.Helper()
	b := benchFor(tb)
	return b.dist.home, b.java.home
}

// TempDir returns a folder that lasts as long as the test binary.
func TempDir(tb testing.TB) string {
	tb.Helper()
	dir := filepath.Join(benchFor(tb).dir, "bin")
	check(tb, os.MkdirAll(dir, 0o700))
	return dir
}

// Shared returns the three-node cluster that the tests of a binary share. The
// first call starts it. Each later call undoes what earlier tests did to it:
// the three nodes run and are connected, added nodes are gone, and so are
// generators and queued FlowFiles. That takes a moment, or a node's start-up
// time if one was stopped or deleted.
//
// Tenants, policies and process groups stay, so give yours names of their own.
// Beyond NiFi's seed, the admin may read /system, and read and write the root
// group and its data.
func Shared(tb testing.TB) *Cluster {
	tb.Helper()
	b := benchFor(tb)
	if b.broken != nil {
		tb.Fatal("testcluster: the shared cluster did not start for an earlier test")
	}
	if c := b.shared; c != nil {
		began := time.Now()
		err := c.heal()
		if err == nil {
			tb.Logf("testcluster: healed the shared cluster in %s", time.Since(began).Round(100*time.Millisecond))
			return c
		}
		sayf("replacing the shared cluster, which did not heal: %v", err)
	}
	c, err := b.start(Options{})
	if err == nil {
		err = c.openCanvas()
	}
	if err == nil {
		err = c.grant("read", "/system", AdminIdentity)
	}
	b.broken = err
	check(tb, err)
	b.shared = c
	return c
}

// Start returns a fresh cluster, which ends with the test. It first ends any
// other, so the next call of [Shared] pays for a start too.
func Start(tb testing.TB, opts Options) *Cluster {
	tb.Helper()
	c, err := benchFor(tb).start(opts)
	check(tb, err)
	tb.Cleanup(c.close)
	return c
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("testcluster: %v", err)
	}
}
