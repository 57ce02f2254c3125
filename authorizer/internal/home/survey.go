package home

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/authorizer/internal/startup"
	"github.com/nifikit/nifikit/nifi"
)

// Content is what the caller has found in the files that it reads itself.
type Content struct {
	HasTenants, HasPolicies bool
	XMLFlow                 bool
}

// A Survey is what NiFi's next start would meet besides the two files.
type Survey struct {
	startup.Facts
	// Users and Groups are the tenants in further users files, which are never written.
	Users  []accessxml.User
	Groups []accessxml.Group
}

type surveyor struct {
	*Home
	Survey
	content Content
	found   problems
	others  map[string]*otherFile
}

// An otherFile is a provider's file that is not one of the two.
type otherFile struct {
	data       []byte
	hasEntries bool
	unknown    bool // it cannot be read
	users      []accessxml.User
	groups     []accessxml.Group
}

// Survey reads the other files that NiFi would, and judges the whole. It fails
// only if a further users file of the selected authorizer cannot be read.
func (h *Home) Survey(content Content) (Survey, error) {
	s := &surveyor{Home: h, content: content, others: map[string]*otherFile{}}
	s.Known, s.HTTPOnly = true, h.httpOnly
	for _, seeder := range h.seeders {
		if err := s.readOther(seeder); err != nil {
			return Survey{}, err
		}
	}
	for _, path := range h.otherUsersFiles {
		s.Users, s.Groups = append(s.Users, s.others[path].users...), append(s.Groups, s.others[path].groups...)
	}
	for _, seeder := range h.seeders {
		s.checkRestoreDir(seeder)
		s.checkSeeder(seeder)
	}
	s.found = append(s.found, h.checkOwners()...)

	s.IfCreated = h.checkNewOwners()

	all := slices.Clone(h.settingProblems)
	h.checkKey(&all)
	if content.XMLFlow && h.exactVersion && h.since(0) {
		all.add(startup.StopsStart, "point "+flowKey+" at the flow.json.gz that NiFi 1.16 and later write beside it", "%s holds the flow as XML, which NiFi 2 cannot read", h.FlowFile())
	}
	if s.Problems = all; !h.httpOnly {
		s.Problems = slices.Concat(all, h.authorizerProblems, s.found)
	}
	return s.Survey, nil
}

func (s *surveyor) isOwn(file string) bool {
	return sameFile(file, s.UsersFile) || sameFile(file, s.AuthorizationsFile)
}

func (s *surveyor) hasEntries(file string) bool {
	switch {
	case sameFile(file, s.UsersFile):
		return s.content.HasTenants
	case sameFile(file, s.AuthorizationsFile):
		return s.content.HasPolicies
	}
	return s.others[file].hasEntries || s.others[file].unknown
}

func (s *surveyor) readOther(seeder *seeder) error {
	if s.isOwn(seeder.file) || s.others[seeder.file] != nil {
		return nil
	}
	other, err := readOtherFile(seeder.file, seeder.policies)
	switch {
	case err != nil && slices.Contains(s.otherUsersFiles, seeder.file):
		return err
	case err != nil:
		s.found.addAt(seeder.provider, startup.StopsStart, "repair it, or remove the element: NiFi configures even those that it does not use", "cannot read its file: %v", err)
		other.unknown = true
	case !other.hasEntries:
		first := s.seederOf(seeder.file)
		for _, name := range first.users {
			other.users = append(other.users, accessxml.User{ID: access.DerivedID(name), Identity: name})
		}
		for _, name := range first.groups {
			other.groups = append(other.groups, accessxml.Group{ID: access.DerivedID(name), Name: name})
		}
	}
	if s.others[seeder.file] = &other; err == nil {
		s.checkRestoreCopy(seeder.file, other.data)
	}
	return nil
}

func readOtherFile(path string, policies bool) (otherFile, error) {
	if err := CheckFolder(path); err != nil {
		return otherFile{}, err
	}
	file, err := safefile.FS{}.Read(path, accessxml.MaxSize)
	if err != nil || !file.Exists {
		return otherFile{}, err
	}
	if policies {
		parsed, err := accessxml.ParsePolicies(path, file.Data)
		return otherFile{data: file.Data, hasEntries: err == nil && parsed.HasEntries()}, err
	}
	parsed, err := accessxml.ParseTenants(path, file.Data)
	if err != nil {
		return otherFile{}, err
	}
	return otherFile{data: file.Data, hasEntries: parsed.HasEntries(), users: parsed.Users, groups: parsed.Groups}, nil
}

func (s *surveyor) checkRestoreDir(of *seeder) {
	if s.RestoreDir == "" {
		return
	}
	const fix = "give nifi.restore.directory a folder of its own"
	sharesName := func(other *seeder) bool {
		return filepath.Base(other.file) == filepath.Base(of.file) && !sameFile(other.file, of.file)
	}
	switch info, err := os.Stat(s.RestoreDir); {
	case err == nil && !info.IsDir():
		s.found.add(startup.StopsStart, fix, "the restore directory %s is not a folder", s.RestoreDir)
	case sameFile(s.RestoreDir, filepath.Dir(of.file)):
		s.found.add(startup.StopsStart, fix, "the restore directory %s is the folder of %s", s.RestoreDir, filepath.Base(of.file))
	case slices.ContainsFunc(s.seeders, sharesName):
		s.found.add(startup.StopsStart, "rename one of them", "two files are named %s, and would share one copy in the restore directory", filepath.Base(of.file))
	}
}

func (s *surveyor) checkRestoreCopy(file string, data []byte) {
	path := s.RestoreCopy(file)
	if path == "" {
		return
	}
	if copied, err := (safefile.FS{}).Read(path, accessxml.MaxSize); err == nil && !bytes.Equal(copied.Data, data) {
		s.found.add(startup.StopsStart, "see which of the two is right, and copy it over the other", "%s differs from its copy %s", file, path)
	}
}

func (s *surveyor) checkSeeder(seeder *seeder) {
	s.lookUp(seeder, startup.Lookup{Name: seeder.nodeGroup, Group: true, Property: nodeGroupProperty})
	if s.hasEntries(seeder.file) || !seeder.givesAnything() {
		return
	}
	if first := s.seederOf(seeder.file); first != seeder {
		s.noteIgnoredSeed(seeder, first)
		return
	}
	if seeder.unmapped != nil && s.isOwn(seeder.file) {
		s.AwaitsStart = fmt.Sprintf("only NiFi can tell the names that it seeds (%v)", seeder.unmapped)
	}
	for _, name := range slices.Concat(seeder.users, seeder.groups) {
		if strings.ContainsAny(name, "\r\n") {
			s.found.addAt(seeder.provider, startup.StopsStart, "write the value on one line with its tags", "seeds %q, which holds a line break", name)
		}
	}
	toSeed := sameFile(seeder.file, s.AuthorizationsFile)
	s.lookUp(seeder, startup.Lookup{Name: seeder.admin, Property: adminProperty, ToSeed: toSeed})
	s.lookUp(seeder, startup.Lookup{Name: seeder.adminGroup, Group: true, Property: adminGroupProperty, ToSeed: toSeed})
	for _, node := range seeder.nodes {
		s.lookUp(seeder, startup.Lookup{Name: node, Property: nodeProperty, ToSeed: toSeed})
	}
	if seeder.legacyFile != "" {
		s.checkLegacy(seeder)
	}
}

func (s *surveyor) noteIgnoredSeed(seeder, first *seeder) {
	seeded := first.names()
	for _, name := range seeder.names() {
		if !slices.Contains(seeded, name) && s.isOwn(seeder.file) {
			s.found.addAt(seeder.provider, startup.Ignored, "remove the provider that is not needed, or give access with a spec",
				"names %q, who gets nothing: %s fills %s first", name, first.provider, filepath.Base(seeder.file))
		}
	}
}

// lookUp decides a lookup in the other files, or else leaves it to the caller.
func (s *surveyor) lookUp(by *seeder, l startup.Lookup) {
	if l.Name == "" {
		return
	}
	l.Place, l.InDoubt = by.place, by.hasDirectory
	inOwnFile := false
	for _, file := range by.usersFiles {
		first := s.seederOf(file)
		unknownSeed := first.legacyFile != "" || first.unmapped != nil
		other := s.others[file]
		switch {
		case file != "" && sameFile(file, s.UsersFile):
			inOwnFile, l.Seeded = true, first.seeds(l)
			mayBeSeeded := unknownSeed && !s.content.HasTenants
			l.InDoubt = l.InDoubt || mayBeSeeded
		case other == nil, other.unknown, other.has(l), unknownSeed && !other.hasEntries:
			return
		}
	}
	if inOwnFile && !s.HTTPOnly {
		s.Lookups = append(s.Lookups, l)
	} else if !l.InDoubt {
		s.found = append(s.found, l.Missing())
	}
}

func (s *seeder) seeds(l startup.Lookup) bool {
	if l.Group {
		return slices.Contains(s.groups, l.Name)
	}
	return slices.Contains(s.users, l.Name)
}

func (f *otherFile) has(l startup.Lookup) bool {
	if l.Group {
		return slices.ContainsFunc(f.groups, func(g accessxml.Group) bool { return g.Name == l.Name })
	}
	return slices.ContainsFunc(f.users, func(u accessxml.User) bool { return u.Identity == l.Name })
}

// checkLegacy applies to a seeder that is about to convert a file of NiFi 0.
func (s *surveyor) checkLegacy(seeder *seeder) {
	if s.isOwn(seeder.file) {
		s.AwaitsStart = "NiFi converts its " + legacyProperty + " only into files without entries"
	}
	if seeder.admin != "" {
		s.found.addAt(seeder.provider, startup.StopsStart, "leave one of them blank", "has both an %s and a %s", adminProperty, legacyProperty)
	}
	doc, err := readDocument(seeder.legacyFile)
	switch {
	case err != nil:
	case doc.flaw != nil:
		err = fmt.Errorf("%s:%d: %s", seeder.legacyFile, doc.flaw.Line, doc.flaw.Reason)
	case doc.root.Name.Local != "users":
		err = fmt.Errorf("%s: the root element is not <users>", seeder.legacyFile)
	}
	if err != nil {
		s.found.addAt(seeder.provider, startup.StopsStart, "correct the file or its path, or leave the property blank", "cannot read its %s: %v", legacyProperty, err)
		return
	}
	for _, user := range doc.root.all("user") {
		if name, err := nifi.MapIdentity(user.attribute("dn"), s.IdentityMappings...); err == nil && seeder.policies {
			s.lookUp(seeder, startup.Lookup{Name: name, Property: "name of a user in the " + legacyProperty, ToSeed: s.isOwn(seeder.file)})
		}
	}
}
