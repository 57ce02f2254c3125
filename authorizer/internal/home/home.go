// Package home reads a NiFi installation as that release of NiFi would at its
// start: where its tenants and policies are kept, what it would seed, what
// would stop it, and whether it is running.
//
// [Open] reads the configuration, and fails only if the files cannot be told.
// [Home.Survey] then adds what depends on the content of the files.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/nifi"
)

// MaxSize is the limit on each configuration file.
const MaxSize = 16 << 20

const propertiesName = "nifi.properties"

// Home is a NiFi installation.
type Home struct {
	Dir                string // the folder that NiFi works in
	UsersFile          string // empty if all tenants come from other providers
	AuthorizationsFile string
	RestoreDir         string // empty unless NiFi keeps copies; see RestoreCopy

	// Version is that of the archives in lib. Without them only the major
	// version is known, from the properties, or not even that.
	Version nifi.Version

	IdentityMappings []nifi.IdentityMapping

	// OtherProviders names the sources of tenants that are not files, such as LDAP.
	OtherProviders []string

	// What NiFi would seed the two files with, after identity mapping.
	InitialUsers, InitialGroups, Nodes []string
	Admin, AdminGroup, NodeGroup       string

	release
	props          settings
	confDir        string
	propertiesFile string
	databaseDir    string
	httpOnly       bool

	otherUsersFiles []string // read with UsersFile, and never written
	editsTenants    bool     // NiFi itself can write UsersFile
	seeders         []*seeder

	// NiFi reads authorizers.xml only if it has an HTTPS port.
	settingProblems, authorizerProblems problems
}

// IsClusterNode reports whether NiFi is set up as a node of a cluster.
func (h *Home) IsClusterNode() bool {
	return strings.EqualFold(h.props["nifi.cluster.is.node"], "true")
}

// Open reads nifi.properties and authorizers.xml of the installation in dir,
// which may also be its conf folder.
func Open(dir string) (*Home, error) {
	h, err := locate(dir)
	if err != nil {
		return nil, err
	}
	if h.props, h.settingProblems, err = readProperties(h.propertiesFile); err != nil {
		return nil, err
	}
	h.RestoreDir = h.path(h.props["nifi.restore.directory"])
	h.databaseDir = h.path(h.props.get("nifi.database.directory", "database_repository"))
	h.IdentityMappings = h.props.identityMappings()
	h.completeRelease()
	h.checkSettings()

	authorizer := h.props["nifi.security.user.authorizer"]
	if authorizer == "" {
		return nil, badfile.Invalid(h.propertiesFile, h.noAuthorizer())
	}
	path := h.path(h.props.get("nifi.authorizer.configuration.file", "conf/authorizers.xml"))
	doc, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	config, err := h.readAuthorizers(path, doc)
	if err == nil {
		err = h.follow(config, authorizer)
	}
	if err != nil {
		return nil, badfile.Invalid(path, err)
	}
	return h, nil
}

func (h *Home) noAuthorizer() error {
	const unset = "nifi.security.user.authorizer is not set"
	if h.httpOnly {
		return errors.New(unset + " and there is no HTTPS port, so NiFi keeps no users or policies, and lets everyone do everything")
	}
	hint := ""
	if _, hidden := h.props[markAsLatin1+"nifi.security.user.authorizer"]; hidden {
		hint = ", and save the file without the byte-order mark that hides this line"
	}
	return errors.New(unset + ", so NiFi does not start with HTTPS: set it to managed-authorizer" + hint)
}

// FlowFile returns the file from which NiFi would now take the flow. NiFi 1 has
// two, and falls back on the older.
func (h *Home) FlowFile() string {
	if json := h.path(h.props.jsonFlowOfNiFi1()); h.Version.Major == 1 && exists(json) {
		return json
	}
	return h.path(h.props.get(flowKey, "conf/flow.json.gz"))
}

// RestoreCopy returns the path of NiFi's second copy of file, or "" if there is
// none. NiFi makes a missing copy itself, but does not start if one differs.
func (h *Home) RestoreCopy(file string) string {
	if h.RestoreDir == "" || file == "" {
		return ""
	}
	path := filepath.Join(h.RestoreDir, filepath.Base(file))
	if !exists(path) || sameFile(path, file) {
		return ""
	}
	return path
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
