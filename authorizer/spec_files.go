package authorizer

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

// A SpecFile is the text of a spec, or of one part of it.
type SpecFile struct {
	// Name is what errors and notes call the file.
	Name string
	// Data is YAML or JSON.
	Data []byte
	// Encoding is as in [ParseSpecEncoded].
	Encoding string
}

// ReadSpecFiles reads files for [ParseSpecFiles]. A folder stands for its
// .yaml, .yml and .json files and those below, except where a name starts with
// a dot. Links are followed, and a file that is reached twice is read once. Of a
// mounted Kubernetes ConfigMap or Secret, one version is read whole.
//
// A missing part of a spec could revoke access, so a broken link and a folder
// without such files are errors. So are more than 10,000 files or 64 MiB.
func ReadSpecFiles(paths ...string) ([]SpecFile, error) {
	r := specReader{seen: map[string]int{}}
	for _, path := range slices.Sorted(slices.Values(paths)) {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		switch found, err := r.read(path, path, info); {
		case err != nil:
			return nil, err
		case found == 0:
			return nil, specFileError(path, "the folder holds no .yaml, .yml or .json file")
		}
	}
	return r.files, nil
}

func specFileError(name, format string, args ...any) error {
	var list errorList
	list.addFileError(name, lineError(0, format, args...))
	return list.err()
}

type specReader struct {
	files []SpecFile
	size  int
	// seen maps each real path that was read to the number of files found there.
	seen map[string]int
}

// read reads the file or folder at path, calls it name, and returns how many files it stands for.
func (r *specReader) read(name, path string, info fs.FileInfo) (found int, err error) {
	resolved, err := realPath(path)
	if err != nil { // a pipe has none
		resolved = path
	}
	if found, seen := r.seen[resolved]; seen {
		return found, nil
	}
	r.seen[resolved] = 0 // which ends a cycle of links
	if info.IsDir() {
		found, err = r.readVolume(name, path)
	} else {
		found, err = 1, r.readFile(name, path)
	}
	r.seen[resolved] = found
	return found, err
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// readVolume reads a folder that may be a Kubernetes volume. Its link ..data
// leads to the present version, and may be moved to another at any time.
func (r *specReader) readVolume(name, path string) (found int, err error) {
	link := filepath.Join(path, "..data")
	version, err := realPath(link)
	if _, notLink := os.Readlink(link); notLink != nil {
		return r.readFolder(name, path)
	}
	if err == nil {
		found, err = r.readFolder(name, version)
	}
	if now, _ := realPath(link); now != version {
		return 0, fmt.Errorf("%s was updated while it was read: try again", text.Printable(name))
	}
	return found, err
}

func (r *specReader) readFolder(name, path string) (found int, err error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		childName, childPath := filepath.Join(name, entry.Name()), filepath.Join(path, entry.Name())
		info, err := os.Stat(childPath)
		switch {
		case err != nil:
			return 0, err
		case info.IsDir():
		case !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(childName))):
			continue
		case !info.Mode().IsRegular():
			return 0, specFileError(childName, "it is not a regular file: move it out of the folder")
		}
		below, err := r.read(childName, childPath, info)
		if err != nil {
			return 0, err
		}
		found += below
	}
	return found, nil
}

func (r *specReader) readFile(name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(maxSpecSize-r.size+1)))
	if err != nil {
		return err
	}
	r.files, r.size = append(r.files, SpecFile{Name: name, Data: data}), r.size+len(data)
	if err := checkSize(len(r.files), r.size); err != nil {
		return specFileError(name, "%w", err)
	}
	return nil
}
