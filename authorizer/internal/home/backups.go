package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	stampLayout = "2006-01-02-15-04-05"
	// pairWindow is how far apart the stamps of one event may be. A node takes
	// longer than this to restart, and so to cause another.
	pairWindow = 5 * time.Second
)

// Backup is the files that NiFi set aside when it took over a cluster's tenants
// and policies. It sets aside no file that had no entries, so either path may
// be empty.
type Backup struct {
	Name                          string    // the earlier of the files' stamps
	Time                          time.Time // Name, read in this machine's time zone
	UsersFile, AuthorizationsFile string
}

// Backups returns NiFi's own backups of the two files, newest first.
func Backups(usersFile, authorizationsFile string) ([]Backup, error) {
	users, errUsers := stamped(usersFile, func(b *Backup, path string) { b.UsersFile = path })
	policies, errPolicies := stamped(authorizationsFile, func(b *Backup, path string) { b.AuthorizationsFile = path })
	if err := errors.Join(errUsers, errPolicies); err != nil {
		return nil, err
	}
	files := slices.Concat(users, policies)
	slices.SortStableFunc(files, func(a, b Backup) int { return a.Time.Compare(b.Time) })

	var backups []Backup
	for _, file := range files {
		if len(backups) == 0 || !backups[len(backups)-1].complete(file) {
			backups = append(backups, file)
		}
	}
	slices.Reverse(backups)
	return backups, nil
}

// complete takes over a later file, if it is the one that b lacks.
func (b *Backup) complete(file Backup) bool {
	switch {
	case file.Time.Sub(b.Time) > pairWindow:
		return false
	case b.UsersFile == "" && file.UsersFile != "":
		b.UsersFile = file.UsersFile
	case b.AuthorizationsFile == "" && file.AuthorizationsFile != "":
		b.AuthorizationsFile = file.AuthorizationsFile
	default:
		return false
	}
	return true
}

// stamped returns a Backup for each stamped copy of file.
func stamped(file string, setPath func(*Backup, string)) (backups []Backup, err error) {
	if file == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(filepath.Dir(file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		stamp, ok := strings.CutPrefix(entry.Name(), filepath.Base(file)+".")
		if at, err := time.ParseInLocation(stampLayout, stamp, time.Local); ok && err == nil && !entry.IsDir() {
			backup := Backup{Name: stamp, Time: at}
			setPath(&backup, file+"."+stamp)
			backups = append(backups, backup)
		}
	}
	return backups, nil
}
