package home

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
	"github.com/nifikit/nifikit/internal/javaregexp"
)

// checkSettings finds what NiFi refuses in nifi.properties. A file that lacks a
// key altogether is taken for an excerpt, and is not judged by it.
func (h *Home) checkSettings() {
	h.checkPorts()
	h.checkMappings(identityMappingPrefix)
	if h.Version.Major == 1 {
		h.checkMappings(groupMappingPrefix)
	}
	h.checkLoginProvider()
	const hostKey = "nifi.remote.input.host"
	if strings.Contains(strings.TrimRight(h.props[hostKey], ":"), ":") {
		h.settingProblems.add(startup.StopsStart, "give only a host name", "%s: %s has a scheme or a port", h.propertiesFile, hostKey)
	}
}

func (h *Home) checkPorts() {
	const httpKey, httpsKey = "nifi.web.http.port", "nifi.web.https.port"
	port := func(key string) (listed, valid bool) {
		value, listed := h.props[key]
		_, err := strconv.ParseInt(value, 10, 32)
		return listed, err == nil
	}
	httpListed, http := port(httpKey)
	httpsListed, https := port(httpsKey)
	switch h.httpOnly = http && !https; {
	case http && https:
		h.settingProblems.add(startup.StopsUnlessFilled, "leave "+httpKey+" blank", "%s: both %s and %s are set", h.propertiesFile, httpKey, httpsKey)
	case !http && !https && (httpListed || httpsListed):
		h.settingProblems.add(startup.StopsUnlessFilled, "set "+httpsKey, "%s: neither %s nor %s is a number", h.propertiesFile, httpKey, httpsKey)
	}
}

func (h *Home) checkMappings(prefix string) {
	for _, m := range h.props.mappings(prefix) {
		if err := javaregexp.Check(m.Pattern); err != nil {
			h.authorizerProblems.add(startup.StopsStart, "correct the pattern, with each backslash doubled", "%s: %spattern.%s: %v", h.propertiesFile, prefix, m.Key, err)
		}
	}
}

func (h *Home) checkLoginProvider() {
	const key = "nifi.security.user.login.identity.provider"
	id := h.props[key]
	if id == "" {
		return
	}
	path := h.path(h.props.get("nifi.login.identity.provider.configuration.file", "conf/login-identity-providers.xml"))
	hasID := func(provider *node) bool {
		return slices.ContainsFunc(provider.all("identifier"), func(n *node) bool { return string(n.text) == id })
	}
	switch doc, err := readDocument(path); {
	case err != nil:
		// It holds secrets, so a copy of the configuration often leaves it out.
		h.authorizerProblems.add(startup.MayStopStart, "see that NiFi can read it, or leave "+key+" blank", "%v", err)
	case doc.flaw != nil:
		h.authorizerProblems.add(startup.StopsStart, "correct the file", "%s:%d: %s", path, doc.flaw.Line, doc.flaw.Reason)
	case !slices.ContainsFunc(doc.root.all("provider"), hasID):
		h.authorizerProblems.add(startup.StopsUnlessFilled, "correct "+key+", or leave it blank", "%s: no <provider> has the identifier %q", path, id)
	}
}

// checkKey applies once there is a flow or a cluster. Before that, NiFi makes up a key.
func (h *Home) checkKey(found *problems) {
	const key = "nifi.sensitive.props.key"
	needed := h.IsClusterNode() || exists(h.FlowFile())
	if value, listed := h.props[key]; listed && value == "" && needed {
		found.add(startup.StopsUnlessFilled, "set it to the key of the flow, the same on every node", "%s: %s is blank", h.propertiesFile, key)
	}
}
