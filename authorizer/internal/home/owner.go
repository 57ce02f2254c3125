package home

import (
	"io/fs"
	"os"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

const rootID = 0

// An ownership is who owns a file, and what others may do with it.
type ownership struct {
	user int
	mode fs.FileMode
}

// OwnerLike returns a file whose owner a new file should get, or "" if that of
// its folder will do. A volume's folder often belongs to root, and NiFi's other
// files then show its account better.
func (h *Home) OwnerLike(file string) string {
	if folder, ok := ownershipOf(folderOf(file)); !ok || folder.user != rootID {
		return ""
	}
	for _, path := range []string{h.UsersFile, h.AuthorizationsFile, h.FlowFile(), h.propertiesFile} {
		if other, ok := ownershipOf(path); ok && other.user != rootID {
			return path
		}
	}
	return ""
}

// mayRunAsAnother reports whether there is a sign that NiFi does not run as root.
func (h *Home) mayRunAsAnother(file string) bool {
	folder, ok := ownershipOf(folderOf(file))
	openToOthers := folder.user != rootID || folder.mode&0o022 != 0
	switchesAccount := h.account != "" && h.account != "root"
	return ok && (openToOthers || switchesAccount || h.OwnerLike(file) != "")
}

const fixOwner = "give it to NiFi's account with chown, and run this program as that account"

// checkOwners finds files that only root can open. NiFi reads them at its
// start, and rewrites them in place.
func (h *Home) checkOwners() (found problems) {
	for _, path := range []string{h.UsersFile, h.AuthorizationsFile} {
		if file, ok := ownershipOf(path); ok && file.user == rootID && file.mode&0o044 == 0 && h.mayRunAsAnother(path) {
			found.add(startup.MayStopStart, fixOwner, "%s belongs to root, and NiFi cannot read it under another account", path)
		}
	}
	return found
}

// checkNewOwners foresees checkOwners for files that are still missing.
func (h *Home) checkNewOwners() (found problems) {
	const shared = fs.ModeSetgid | 0o020 // the group can then use new files
	for _, path := range distinct(h.UsersFile, h.AuthorizationsFile) {
		folder, _ := ownershipOf(folderOf(path))
		fallsToRoot := os.Geteuid() == rootID && folder.user == rootID && h.OwnerLike(path) == ""
		if !exists(path) && fallsToRoot && folder.mode&shared != shared && h.mayRunAsAnother(path) {
			found.add(startup.MayStopStart, fixOwner, "the new %s belongs to root, and NiFi cannot read or write it under another account", path)
		}
	}
	return found
}
