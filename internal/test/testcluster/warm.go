package testcluster

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A warm folder holds what every start of one distribution on one Java would
// otherwise work out again. Deleting it is always safe.
const (
	warmNARs    = "nar"         // NiFi's unpacked extensions
	warmClasses = "classes.jsa" // the JVM's archive of parsed classes
)

// warmDir returns the warm folder, whose name changes with NiFi's or Java's files.
func (b *bench) warmDir() (string, error) {
	entries, err := os.ReadDir(filepath.Join(b.dist.home, "lib"))
	if err != nil {
		return "", err
	}
	paths := []string{filepath.Join(b.java.home, "release")}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(b.dist.home, "lib", entry.Name()))
	}
	var description []byte
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		description = fmt.Appendln(description, path, info.Size(), info.ModTime().Unix())
	}
	return filepath.Join(cacheDir(), "nifikit-testcluster", fmt.Sprintf("%s-%.6x", b.dist.version, sha256.Sum256(description))), nil
}

// warmUp fills the warm folder, unless an earlier run has.
func (b *bench) warmUp() error {
	if b.warm != "" {
		return nil
	}
	dir, err := b.warmDir()
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		sayf("NiFi %s: rehearsing a start, to speed up all later ones; the result is kept in %s", b.dist.version, dir)
		draft := dir + ".draft" // the machine-wide lock makes it ours
		if err := errors.Join(os.RemoveAll(draft), b.rehearse(draft)); err != nil {
			return err
		}
		if err := os.Rename(draft, dir); err != nil {
			return err
		}
	}
	b.warm = dir
	return nil
}

// rehearse takes one node through a short life, and leaves what it learnt in dir.
func (b *bench) rehearse(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	c, err := layOut(b, Options{Nodes: 1, Properties: map[string]string{"nifi.nar.working.directory": filepath.Join(dir, warmNARs)}})
	if err != nil {
		return err
	}
	defer c.close()
	n := c.Nodes[0]
	n.classFlag = "-XX:ArchiveClassesAtExit=" + filepath.Join(dir, warmClasses)
	if err := c.boot(); err != nil {
		return err
	}
	if _, err := c.queue(Load{PerNode: 1}); err != nil {
		return err
	}
	if err := c.removeFlows(); err != nil {
		return err
	}
	return n.stop()
}

// applyWarmth lets the node start from the warm folder, if there is one.
func (n *Node) applyWarmth() error {
	warm := n.cluster.bench.warm
	if warm == "" {
		return nil
	}
	n.classFlag = "-XX:SharedArchiveFile=" + filepath.Join(warm, warmClasses) // Java ignores one that it cannot use
	// NiFi only reads what matches the checksums of its NARs.
	if err := os.MkdirAll(filepath.Join(n.Home, "work"), 0o700); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(warm, warmNARs), filepath.Join(n.Home, "work", "nar"))
}
