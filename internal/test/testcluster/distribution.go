package testcluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// distribution is an unpacked NiFi release.
type distribution struct {
	home    string
	version string
}

// legacy reports whether this is NiFi 1.x.
func (d distribution) legacy() bool { return strings.HasPrefix(d.version, "1.") }

// findDistributions opens each folder in the path list homes or, if that is
// empty, each folder in cache. Whatever is there must be a distribution: passing
// over a broken one would pass tests that never ran.
func findDistributions(homes, cache string) ([]distribution, error) {
	folders := filepath.SplitList(homes)
	if homes == "" {
		var err error
		if folders, err = releaseFolders(cache); err != nil {
			return nil, err
		}
	}
	var found []distribution
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		d, err := openDistribution(folder)
		if err != nil {
			return nil, err
		}
		found = append(found, d)
	}
	return found, nil
}

// releaseFolders lists the folders in cache that are named as releases unpack.
func releaseFolders(cache string) ([]string, error) {
	entries, err := os.ReadDir(cache)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var folders []string
	for _, entry := range entries {
		path := filepath.Join(cache, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() && strings.HasPrefix(entry.Name(), "nifi-") {
			folders = append(folders, path)
		}
	}
	return folders, nil
}

func openDistribution(folder string) (distribution, error) {
	home, err := filepath.Abs(folder)
	if err != nil {
		return distribution{}, err
	}
	runtimes, err := fs.Glob(os.DirFS(home), "lib/nifi-runtime-*.jar")
	if err != nil {
		return distribution{}, err
	}
	if len(runtimes) != 1 {
		return distribution{}, fmt.Errorf("%s is not an unpacked NiFi: want one lib/nifi-runtime-*.jar, found %d", home, len(runtimes))
	}
	version := strings.TrimSuffix(strings.TrimPrefix(runtimes[0], "lib/nifi-runtime-"), ".jar")
	return distribution{home: home, version: version}, nil
}
