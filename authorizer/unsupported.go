package authorizer

import "github.com/nifikit/nifikit/nifi"

// checkSupported returns an error if the store's NiFi is known to be too old.
// A home without its lib folder shows at most the major version.
func (s *state) checkSupported() error {
	if s.version == (nifi.Version{Major: s.version.Major}) {
		return nil
	}
	return s.version.CheckSupported()
}

func (p *planner) warnOfOldNiFi() {
	if err := p.checkSupported(); err != nil {
		p.warn("version", "%v", err)
	}
}

func (a *auditor) checkVersion() {
	if a.checkSupported() != nil {
		a.flag(FindingUnsupportedVersion, SeverityWarning, "upgrade NiFi", "NiFi %s is older than is supported, so this audit may be wrong", a.version)
	}
}
