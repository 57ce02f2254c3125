package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/nifikit/nifikit/authorizer/internal/safefile"
)

// locate finds nifi.properties and the release, as NiFi's launcher does.
func locate(dir string) (*Home, error) {
	if !filepath.IsAbs(dir) {
		working, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		dir = join(working, dir)
	}
	dir = join(filepath.VolumeName(dir)+string(filepath.Separator), dir[len(filepath.VolumeName(dir)):])
	for _, h := range []*Home{{Dir: dir, confDir: filepath.Join(dir, "conf")}, {Dir: filepath.Dir(dir), confDir: dir}} {
		h.followLauncher()
		if _, err := os.Stat(h.propertiesFile); !errors.Is(err, fs.ErrNotExist) {
			return h, err
		}
	}
	return nil, fmt.Errorf("%s is not a NiFi home: conf/%s: %w", dir, propertiesName, fs.ErrNotExist)
}

// followLauncher applies bootstrap.conf, which may move the folders. A home
// without that file, or without those folders, has the usual layout.
func (h *Home) followLauncher() {
	launcher, _, _ := readProperties(filepath.Join(h.confDir, "bootstrap.conf"))
	h.propertiesFile, h.account = filepath.Join(h.confDir, propertiesName), launcher["run.as"]
	h.readLib(h.path(launcher.get("lib.dir", "lib")))
	moved := h.path(launcher.get("conf.dir", "conf") + "/" + propertiesName)
	if h.exactVersion && h.Version.Major == 1 {
		if working := h.path(launcher["working.dir"]); working != "" && exists(working) && !sameFile(working, h.Dir) {
			h.Dir, h.confDir = working, filepath.Join(working, "conf")
		}
		moved = h.path(launcher.get("props.file", launcher.get("conf.dir", "conf")+"/"+propertiesName))
	}
	if exists(moved) {
		h.propertiesFile = moved
	}
}

// path resolves a configured path as NiFi does, from the folder that it works
// in. The conf folder may be mounted under another name.
func (h *Home) path(configured string) string {
	if configured == "" {
		return ""
	}
	if filepath.IsAbs(configured) {
		volume := filepath.VolumeName(configured)
		return join(volume+string(filepath.Separator), configured[len(volume):])
	}
	names := slices.DeleteFunc(strings.Split(filepath.ToSlash(configured), "/"), func(name string) bool { return name == "." || name == "" })
	if len(names) > 0 && names[0] == "conf" {
		return join(h.confDir, strings.Join(names[1:], "/"))
	}
	return join(h.Dir, configured)
}

// join is like [filepath.Join], but applies ".." after links, as the system does.
func join(dir, path string) string {
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if name == ".." {
			if target, err := filepath.EvalSymlinks(dir); err == nil {
				dir = target
			}
		}
		dir = filepath.Join(dir, name)
	}
	return dir
}

// exists gives the benefit of the doubt, so that a later read reports the cause.
func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// sameFile reports whether two paths lead to one file, which need not exist yet.
func sameFile(a, b string) bool {
	if a == b || a == "" || b == "" {
		return a == b
	}
	targetA, errA := safefile.Resolve(a)
	targetB, errB := safefile.Resolve(b)
	return errA == nil && errB == nil && targetA == targetB
}

// CheckFolder fails if the folder of a users or authorizations file is missing.
// The file's absence then says nothing about what NiFi holds.
func CheckFolder(file string) error {
	if _, err := safefile.Resolve(file); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder %s is missing, so NiFi does not start: mount or create it, or correct the path (%s: %w)",
			folderOf(file), filepath.Base(file), fs.ErrNotExist)
	}
	return nil
}

// folderOf looks behind a link that leads nowhere.
func folderOf(file string) string {
	target, err := os.Readlink(file)
	switch {
	case err != nil:
		return filepath.Dir(file)
	case filepath.IsAbs(target):
		return filepath.Dir(target)
	}
	return filepath.Dir(join(filepath.Dir(file), target))
}
