package filestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/nifi"
)

// A Store is a users file and an authorizations file. Neither need exist, and
// UsersPath is empty for a home whose tenants all come from other providers.
type Store struct {
	UsersPath, PoliciesPath string
	Home                    *home.Home // nil for bare files
	FS                      safefile.FS
}

// A View holds both files, read whole.
type View struct {
	store                   *Store
	usersFile, policiesFile storedFile
	tenants                 *accessxml.Tenants
	policies                *accessxml.Policies
	known                   access.State
	otherTenants            access.Record // of further users files
	discarded               access.Record // what the files held before discard
	unlock                  func()
}

// A storedFile is one of the two files, with its copy in NiFi's restore directory.
type storedFile struct {
	file, restoreCopy *safefile.File // nil if NiFi keeps none
	source            *safefile.File // the one that was parsed, or nil if neither exists
	damage            error
	discarded         bool // its content is to be replaced, whatever it is
}

// Open reads both files into a [View]. For writing, it refuses a home on which
// NiFi runs, and locks the files until Close. A file that cannot be parsed shows
// as empty, so check [View.Damage].
func (s *Store) Open(ctx context.Context, why access.Purpose) (access.View, error) {
	v := &View{store: s, unlock: func() {}}
	if why == access.ForWriting {
		if err := s.checkStopped(); err != nil {
			return nil, err
		}
		if err := cmp.Or(home.CheckFolder(s.UsersPath), home.CheckFolder(s.PoliciesPath)); err != nil {
			return nil, err
		}
		var err error
		if v.unlock, err = s.FS.Lock(ctx, s.paths()...); err != nil {
			return nil, err
		}
	}
	if err := v.load(); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// ReadRecord returns what two bare files hold. Either path may be empty.
func ReadRecord(usersPath, policiesPath string) (access.Record, error) {
	v := View{store: &Store{UsersPath: usersPath, PoliciesPath: policiesPath}}
	if err := v.load(); err != nil {
		return access.Record{}, err
	}
	return v.known.Stored, v.Damage()
}

// paths returns every file that the store may write.
func (s *Store) paths() []string {
	paths := []string{s.UsersPath, s.PoliciesPath, s.restoreCopyPath(s.UsersPath), s.restoreCopyPath(s.PoliciesPath)}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (s *Store) restoreCopyPath(path string) string {
	if s.Home == nil {
		return ""
	}
	return s.Home.RestoreCopy(path)
}

func (s *Store) checkStopped() error {
	if s.Home == nil {
		return nil
	}
	return s.Home.CheckStopped()
}

func (v *View) load() (err error) {
	if v.usersFile, err = v.store.read(v.store.UsersPath); err != nil {
		return err
	}
	if v.policiesFile, err = v.store.read(v.store.PoliciesPath); err != nil {
		return err
	}
	v.tenants = parseStored(&v.usersFile, accessxml.ParseTenants, accessxml.NewTenants)
	v.policies = parseStored(&v.policiesFile, accessxml.ParsePolicies, accessxml.NewPolicies)
	v.known = access.State{Stored: recordOf(v.tenants, v.policies)}
	if v.store.Home == nil {
		return nil
	}
	return v.readHome(v.store.Home)
}

func (s *Store) read(path string) (stored storedFile, err error) {
	if path == "" {
		return storedFile{}, nil
	}
	if err := home.CheckFolder(path); err != nil {
		return storedFile{}, err
	}
	if stored.file, err = s.FS.Read(path, accessxml.MaxSize); err == nil && s.restoreCopyPath(path) != "" {
		stored.restoreCopy, err = s.FS.Read(s.restoreCopyPath(path), accessxml.MaxSize)
	}
	return stored, err
}

// differsFromRestoreCopy reports a difference with which NiFi does not start.
// NiFi creates a missing file empty before it compares the two.
func (f *storedFile) differsFromRestoreCopy() bool {
	return f.restoreCopy != nil && f.restoreCopy.Exists && !bytes.Equal(f.file.Data, f.restoreCopy.Data)
}

// parseStored parses a file, or its restore copy if the file is missing or has
// no entries. It returns an empty document if neither exists, and for a damaged
// file, which it marks.
func parseStored[D interface{ HasEntries() bool }](f *storedFile, parse func(string, []byte) (D, error), empty func() D) D {
	document := empty()
	for _, file := range []*safefile.File{f.file, f.restoreCopy} {
		if file == nil || !file.Exists || document.HasEntries() {
			continue
		}
		parsed, err := parse(file.Path, file.Data)
		if err != nil {
			f.source, f.damage = file, fmt.Errorf("%w: %w", access.ErrDamaged, err)
			return empty()
		}
		if f.source == nil || parsed.HasEntries() {
			f.source, document = file, parsed
		}
	}
	return document
}

// Damage returns an error that wraps [access.ErrDamaged] if a file cannot be parsed.
func (v *View) Damage() error { return errors.Join(v.Damages()...) }

// Damages returns the error of each file that cannot be parsed.
func (v *View) Damages() []error {
	return slices.DeleteFunc([]error{v.usersFile.damage, v.policiesFile.damage}, func(err error) bool { return err == nil })
}

// DifferingCopies maps the path of each file to that of its restore copy, if the two differ.
func (v *View) DifferingCopies() map[string]string {
	paths := map[string]string{}
	for _, f := range []*storedFile{&v.usersFile, &v.policiesFile} {
		if f.differsFromRestoreCopy() {
			paths[f.file.Path] = f.restoreCopy.Path
		}
	}
	return paths
}

// DamagedPaths returns the paths of the files that cannot be parsed.
func (v *View) DamagedPaths() (paths []string) {
	for _, f := range []*storedFile{&v.usersFile, &v.policiesFile} {
		if f.damage != nil {
			paths = append(paths, f.source.Path)
		}
	}
	return paths
}

// State returns what the files and the home hold.
func (v *View) State() *access.State { return &v.known }

// Answer does nothing, since the files were read whole.
func (v *View) Answer(context.Context, map[access.Question]bool) error { return nil }

// Close releases the lock, if the view holds one.
func (v *View) Close() { v.unlock() }

// Discard makes files count as empty, so that a write replaces their content. If
// the write is cut short, [View.UnfinishedRestore] returns held.
func (v *View) Discard(lost access.FileSet, held access.Record) {
	if !lost.Any() {
		return
	}
	v.discarded = held
	if lost.Tenants && v.usersFile.file != nil {
		v.tenants, v.usersFile.discarded = accessxml.NewTenants(), true
	}
	if lost.Policies {
		v.policies, v.policiesFile.discarded = accessxml.NewPolicies(), true
	}
	v.known.Stored = recordOf(v.tenants, v.policies)
	v.addOtherTenants()
}

func recordOf(tenants *accessxml.Tenants, policies *accessxml.Policies) access.Record {
	r := access.Record{
		Users:    make([]access.TenantRecord, len(tenants.Users)),
		Groups:   make([]access.TenantRecord, len(tenants.Groups)),
		Policies: make([]access.PolicyRecord, len(policies.Policies)),
	}
	for i, user := range tenants.Users {
		r.Users[i] = access.TenantRecord{ID: user.ID, Name: user.Identity}
	}
	for i, group := range tenants.Groups {
		r.Groups[i] = access.TenantRecord{ID: group.ID, Name: group.Name, Members: group.Users}
	}
	for i, p := range policies.Policies {
		r.Policies[i] = access.PolicyRecord{ID: p.ID, Resource: nifi.Resource(p.Resource), Action: actionOf(p.Action), Users: p.Users, Groups: p.Groups}
	}
	return r
}

func actionOf(code string) nifi.Action {
	if code == "D" {
		return access.ActionDelete
	}
	return access.NormalizeAction(nifi.Action(code))
}
