// Package home reads the configuration of a NiFi installation: where its
// tenants and policies are kept, what it would seed, and whether it is running.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/nifi"
)

// MaxSize is the limit on nifi.properties and on authorizers.xml.
const MaxSize = 16 << 20

const propertiesName = "nifi.properties"

var frameworkArchive = regexp.MustCompile(`^nifi-(?:runtime|framework-nar|framework-api)-(\d+\.\d+\.\d+).*\.[jn]ar$`)

// Home is a NiFi installation.
type Home struct {
	Dir                string
	UsersFile          string // empty if all tenants come from other providers
	AuthorizationsFile string
	FlowFile           string
	RestoreDir         string // empty unless NiFi keeps copies; see RestoreCopy

	// Version is that of the archives in lib. Without them only the major
	// version is known, from the properties, or not even that.
	Version nifi.Version

	IdentityMappings []nifi.IdentityMapping

	// OtherProviders names the sources of tenants besides UsersFile, such as LDAP.
	OtherProviders []string

	// What authorizers.xml asks NiFi to seed, after identity mapping.
	InitialUsers, InitialGroups, Nodes []string
	Admin, AdminGroup, NodeGroup       string

	confDir      string
	databaseDir  string
	exactVersion bool
}

// Open reads nifi.properties and authorizers.xml of the installation in dir,
// which may also be its conf folder.
func Open(dir string) (*Home, error) {
	h, err := locate(dir)
	if err != nil {
		return nil, err
	}
	props, err := readProperties(h.propertiesFile())
	if err != nil {
		return nil, err
	}
	h.FlowFile = h.path(props.flowFile())
	h.RestoreDir = h.path(props["nifi.restore.directory"])
	h.databaseDir = h.path(props.get("nifi.database.directory", "database_repository"))
	h.IdentityMappings = props.identityMappings()
	if h.Version, h.exactVersion = installedVersion(filepath.Join(h.Dir, "lib")); !h.exactVersion {
		h.Version.Major = props.majorVersion()
	}

	authorizer := props["nifi.security.user.authorizer"]
	if authorizer == "" {
		return nil, badfile.Invalid(h.propertiesFile(), errors.New(
			"nifi.security.user.authorizer is not set, so NiFi reads no users or policies: set it to managed-authorizer"))
	}
	path := h.path(props.get("nifi.authorizer.configuration.file", "conf/authorizers.xml"))
	config, err := readAuthorizers(path)
	if err != nil {
		return nil, err
	}
	if err := h.follow(config, authorizer); err != nil {
		return nil, badfile.Invalid(path, err)
	}
	if err := h.mapSeed(); err != nil {
		return nil, badfile.Invalid(h.propertiesFile(), err)
	}
	return h, nil
}

func locate(dir string) (*Home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, h := range []*Home{{Dir: dir, confDir: filepath.Join(dir, "conf")}, {Dir: filepath.Dir(dir), confDir: dir}} {
		if _, err := os.Stat(h.propertiesFile()); !errors.Is(err, fs.ErrNotExist) {
			return h, err
		}
	}
	return nil, fmt.Errorf("%s is not a NiFi home: conf/%s: %w", dir, propertiesName, fs.ErrNotExist)
}

func (h *Home) propertiesFile() string { return filepath.Join(h.confDir, propertiesName) }

// path resolves a configured path as NiFi does, from the home folder. The conf
// folder may be mounted under another name.
func (h *Home) path(configured string) string {
	if configured == "" || filepath.IsAbs(configured) {
		return configured
	}
	if rest, ok := strings.CutPrefix(filepath.Clean(configured), "conf"+string(filepath.Separator)); ok {
		return filepath.Join(h.confDir, rest)
	}
	return filepath.Join(h.Dir, configured)
}

// RestoreCopy returns the path of NiFi's second copy of file, or "" if there is
// none. NiFi makes a missing copy itself, but does not start if one differs.
func (h *Home) RestoreCopy(file string) string {
	if h.RestoreDir == "" || file == "" {
		return ""
	}
	path := filepath.Join(h.RestoreDir, filepath.Base(file))
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}

func installedVersion(lib string) (nifi.Version, bool) {
	entries, _ := os.ReadDir(lib) // a folder with only the configuration has no lib
	for _, entry := range entries {
		if match := frameworkArchive.FindStringSubmatch(entry.Name()); match != nil {
			version, err := nifi.ParseVersion(match[1])
			return version, err == nil
		}
	}
	return nifi.Version{}, false
}

// since reports whether NiFi is known to be 2.minor or later.
func (h *Home) since(minor int) bool {
	return h.Version.Major > 2 || h.Version.Major == 2 && h.Version.Minor >= minor
}

func readConfig(path string) ([]byte, error) {
	file, err := safefile.FS{}.Read(path, MaxSize)
	if err != nil {
		return nil, err
	}
	if !file.Exists {
		return nil, fmt.Errorf("%s: %w: paths in %s must be valid where this program runs", path, fs.ErrNotExist, propertiesName)
	}
	return file.Data, nil
}
