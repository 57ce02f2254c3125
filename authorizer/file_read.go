package authorizer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/nifi"
)

// OpenHome returns the store of the NiFi that is installed in dir. It follows
// nifi.properties and authorizers.xml to the two files, which need not exist.
//
// Unlike [OpenFiles], it resolves "root" and paths from the flow file, writes
// NiFi's own seed into a file that has no entries, keeps the copies in a
// restore directory equal, and refuses to write while NiFi runs there. A copy
// stands in for a file without entries; any other that differs is replaced,
// and kept as a backup.
//
// A home means what its release of NiFi, told by the archives in lib, takes it
// to mean. If the two files cannot be told from the configuration, or the flow is
// damaged, the error wraps [nifi.ErrInvalid]; a missing folder is an error too.
// Whatever else would stop NiFi's start is a warning in a [Plan] and an error
// among the findings of [Audit]. The configuration is read once, and the rest
// at each call.
func OpenHome(dir string) (*Store, error) {
	h, err := home.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Store{files: &fileStore{usersPath: h.UsersFile, policiesPath: h.AuthorizationsFile, home: h}}, nil
}

// OpenFiles returns the store that consists of a users.xml and an
// authorizations.xml, of NiFi or NiFi Registry. They need not exist.
//
// It knows nothing else: grants on "root" are deferred, and it cannot tell
// whether NiFi is running. Prefer [OpenHome].
func OpenFiles(users, authorizations string) (*Store, error) {
	switch {
	case users == "" || authorizations == "":
		return nil, fmt.Errorf("%w: both the users file and the authorizations file need a path", nifi.ErrInvalid)
	case filepath.Clean(users) == filepath.Clean(authorizations):
		return nil, fmt.Errorf("%w: %s cannot be both the users file and the authorizations file", nifi.ErrInvalid, users)
	}
	return &Store{files: &fileStore{usersPath: users, policiesPath: authorizations}}, nil
}

type fileStore struct {
	usersPath, policiesPath string
	home                    *home.Home // nil for bare files
	fs                      safefile.FS
}

// A fileView holds both files, read whole.
type fileView struct {
	store                   *fileStore
	usersFile, policiesFile storedFile
	tenants                 *accessxml.Tenants
	policies                *accessxml.Policies
	known                   state
	otherTenants            record // of further users files
	discarded               record // what the files held before discard
	unlock                  func()
}

// A storedFile is one of the two files, with its twin in NiFi's restore directory.
type storedFile struct {
	file, restoreCopy *safefile.File // nil if NiFi keeps none
	source            *safefile.File // the one that was parsed, or nil if neither exists
	damage            error
	discarded         bool // its content is to be replaced, whatever it is
}

func (s *fileStore) open(ctx context.Context, why purpose) (view, error) {
	v := &fileView{store: s, unlock: func() {}}
	if why == forWriting {
		if err := s.checkStopped(); err != nil {
			return nil, err
		}
		if err := cmp.Or(home.CheckFolder(s.usersPath), home.CheckFolder(s.policiesPath)); err != nil {
			return nil, err
		}
		var err error
		if v.unlock, err = s.fs.Lock(ctx, s.paths()...); err != nil {
			return nil, err
		}
	}
	if err := v.load(); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

// readRecord returns what two bare files hold. Either path may be empty.
func readRecord(usersPath, policiesPath string) (record, error) {
	v := fileView{store: &fileStore{usersPath: usersPath, policiesPath: policiesPath}}
	if err := v.load(); err != nil {
		return record{}, err
	}
	return v.known.stored, v.damage()
}

// paths returns every file that the store may write.
func (s *fileStore) paths() []string {
	paths := []string{s.usersPath, s.policiesPath, s.restoreCopyPath(s.usersPath), s.restoreCopyPath(s.policiesPath)}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (s *fileStore) restoreCopyPath(path string) string {
	if s.home == nil {
		return ""
	}
	return s.home.RestoreCopy(path)
}

func (s *fileStore) checkStopped() error {
	if s.home == nil {
		return nil
	}
	return s.home.CheckStopped()
}

func (v *fileView) load() (err error) {
	if v.usersFile, err = v.store.read(v.store.usersPath); err != nil {
		return err
	}
	if v.policiesFile, err = v.store.read(v.store.policiesPath); err != nil {
		return err
	}
	v.tenants = parseStored(&v.usersFile, accessxml.ParseTenants, accessxml.NewTenants)
	v.policies = parseStored(&v.policiesFile, accessxml.ParsePolicies, accessxml.NewPolicies)
	v.known = state{stored: recordOf(v.tenants, v.policies)}
	if v.store.home == nil {
		return nil
	}
	return v.readHome(v.store.home)
}

func (s *fileStore) read(path string) (stored storedFile, err error) {
	if path == "" {
		return storedFile{}, nil
	}
	if err := home.CheckFolder(path); err != nil {
		return storedFile{}, err
	}
	if stored.file, err = s.fs.Read(path, accessxml.MaxSize); err == nil && s.restoreCopyPath(path) != "" {
		stored.restoreCopy, err = s.fs.Read(s.restoreCopyPath(path), accessxml.MaxSize)
	}
	return stored, err
}

// differsFromRestoreCopy reports a difference with which NiFi does not start. It
// makes a missing file empty before it compares the two.
func (f *storedFile) differsFromRestoreCopy() bool {
	return f.restoreCopy != nil && f.restoreCopy.Exists && !bytes.Equal(f.file.Data, f.restoreCopy.Data)
}

// parseStored returns an empty document for a missing file, and for a damaged
// one, which it marks. The twin stands in for a file that is missing, or as
// empty as NiFi makes a missing one.
func parseStored[D interface{ HasEntries() bool }](f *storedFile, parse func(string, []byte) (D, error), empty func() D) D {
	document := empty()
	for _, file := range []*safefile.File{f.file, f.restoreCopy} {
		if file == nil || !file.Exists || document.HasEntries() {
			continue
		}
		parsed, err := parse(file.Path, file.Data)
		if err != nil {
			f.source, f.damage = file, fmt.Errorf("%w: %w", errDamaged, err)
			return empty()
		}
		if f.source == nil || parsed.HasEntries() {
			f.source, document = file, parsed
		}
	}
	return document
}

func (v *fileView) damage() error { return errors.Join(v.damages()...) }

// damages returns the error of each file that cannot be parsed.
func (v *fileView) damages() []error {
	return slices.DeleteFunc([]error{v.usersFile.damage, v.policiesFile.damage}, func(err error) bool { return err == nil })
}

// differingCopies maps the path of each file to that of its restore copy, if the two differ.
func (v *fileView) differingCopies() map[string]string {
	paths := map[string]string{}
	for _, f := range []*storedFile{&v.usersFile, &v.policiesFile} {
		if f.differsFromRestoreCopy() {
			paths[f.file.Path] = f.restoreCopy.Path
		}
	}
	return paths
}

func (v *fileView) damagedPaths() (paths []string) {
	for _, f := range []*storedFile{&v.usersFile, &v.policiesFile} {
		if f.damage != nil {
			paths = append(paths, f.source.Path)
		}
	}
	return paths
}

func (v *fileView) state() *state { return &v.known }

func (v *fileView) answer(context.Context, map[question]bool) error { return nil }

func (v *fileView) close() { v.unlock() }

// discard makes files count as empty, so that a write replaces their content.
func (v *fileView) discard(lost fileSet, held record) {
	if !lost.any() {
		return
	}
	v.discarded = held
	if lost.tenants && v.usersFile.file != nil {
		v.tenants, v.usersFile.discarded = accessxml.NewTenants(), true
	}
	if lost.policies {
		v.policies, v.policiesFile.discarded = accessxml.NewPolicies(), true
	}
	v.known.stored = recordOf(v.tenants, v.policies)
	v.addOtherTenants()
}

func recordOf(tenants *accessxml.Tenants, policies *accessxml.Policies) record {
	r := record{
		Users:    make([]tenantRecord, len(tenants.Users)),
		Groups:   make([]tenantRecord, len(tenants.Groups)),
		Policies: make([]policyRecord, len(policies.Policies)),
	}
	for i, user := range tenants.Users {
		r.Users[i] = tenantRecord{ID: user.ID, Name: user.Identity}
	}
	for i, group := range tenants.Groups {
		r.Groups[i] = tenantRecord{ID: group.ID, Name: group.Name, Members: group.Users}
	}
	for i, p := range policies.Policies {
		r.Policies[i] = policyRecord{ID: p.ID, Resource: nifi.Resource(p.Resource), Action: actionOf(p.Action), Users: p.Users, Groups: p.Groups}
	}
	return r
}

// actionDelete exists only in NiFi Registry.
const actionDelete nifi.Action = "delete"

func actionOf(code string) nifi.Action {
	if code == "D" {
		return actionDelete
	}
	return normalizeAction(nifi.Action(code))
}

// actionCode returns an action's initial, by which files name it.
func actionCode(action nifi.Action) string { return strings.ToUpper(string(action[:1])) }

func derivedPolicyID(resource nifi.Resource, action nifi.Action) string {
	return accessxml.DerivedID(string(resource) + actionCode(action))
}
