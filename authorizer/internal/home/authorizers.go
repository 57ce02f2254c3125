package home

import (
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// A kind is the element that declares a provider.
type kind string

const (
	kindTenants    kind = "userGroupProvider"
	kindPolicies   kind = "accessPolicyProvider"
	kindAuthorizer kind = "authorizer"
)

// The properties of NiFi's own providers.
const (
	usersFileProperty    = "Users File"
	policiesFileProperty = "Authorizations File"
	tenantsProperty      = "User Group Provider"
	configurableProperty = "Configurable User Group Provider"
	policiesProperty     = "Access Policy Provider"
	adminProperty        = "Initial Admin Identity"
	adminGroupProperty   = "Initial Admin Group"
	nodeProperty         = "Node Identity"
	nodeGroupProperty    = "Node Group"
	legacyProperty       = "Legacy Authorized Users File"
)

// A provider is an element of authorizers.xml.
type provider struct {
	kind       kind
	id, class  string
	place      string // the file and line
	position   int    // among the providers of its kind
	properties map[string]string
	names      []string        // of the properties, in order
	blank      map[string]bool // the properties that are listed without a value
}

// authorizers is the content of authorizers.xml.
type authorizers struct {
	all  map[kind][]*provider
	byID map[kind]map[string][]*provider
}

// readAuthorizers takes from the document at path what this release would.
func (h *Home) readAuthorizers(path string, doc *document) (*authorizers, error) {
	want := authorizersShape()
	if name := doc.root.Name.Local; name != want.name {
		return nil, &charset.Error{Line: doc.root.line, Reason: fmt.Sprintf("the root element is <%.80s> where NiFi needs <%s>", name, want.name)}
	}
	if doc.doctypeLine > 0 && h.loadsInOrder() {
		doc.refuse(doc.doctypeLine, "a DOCTYPE is not allowed, as of NiFi 2.7")
	}
	if doc.validate(doc.root, want); doc.flaw != nil {
		h.authorizerProblems.add(startup.StopsStart, "correct the file", "%s:%d: %s", path, doc.flaw.Line, doc.flaw.Reason)
	}
	config := &authorizers{map[kind][]*provider{}, map[kind]map[string][]*provider{}}
	for _, k := range []kind{kindTenants, kindPolicies, kindAuthorizer} {
		config.byID[k] = map[string][]*provider{}
		for position, n := range doc.root.all(string(k)) {
			p := h.providerOf(n)
			p.kind, p.position, p.place = k, position, fmt.Sprintf("%s:%d", path, n.line)
			config.all[k], config.byID[k][p.id] = append(config.all[k], p), append(config.byID[k][p.id], p)
		}
	}
	return config, nil
}

func (h *Home) providerOf(element *node) *provider {
	p := &provider{properties: map[string]string{}, blank: map[string]bool{}}
	for _, n := range element.children {
		value := string(n.text)
		if h.loadsInOrder() && n.first != nil {
			value = *n.first
		}
		switch n.Name.Local {
		case "identifier":
			p.id = value
		case "class":
			p.class = value
		case "property":
			p.set(n.attribute("name"), value, h.loadsInOrder())
		}
	}
	return p
}

func (p *provider) set(name, value string, skipBlank bool) {
	_, seen := p.properties[name]
	if !skipBlank || !isBlank(value) {
		if p.properties[name] = value; !seen {
			p.names = append(p.names, name)
		}
	}
	p.blank[name] = p.get(name) == ""
}

func (p *provider) String() string { return fmt.Sprintf("the <%s> %q", p.kind, p.id) }

// get returns a property, or "" if it is blank. As in NiFi, values are not
// trimmed, and the last one of a name counts.
func (p *provider) get(name string) string {
	if isBlank(p.properties[name]) {
		return ""
	}
	return p.properties[name]
}

// numbered returns the properties called prefix, a space and one more word.
func (p *provider) numbered(prefix string) (values []string) {
	for _, name := range p.names {
		if word, ok := strings.CutPrefix(name, prefix+" "); ok && word != "" && !strings.ContainsAny(word, xmlSpace) {
			values = append(values, p.properties[name])
		}
	}
	return distinct(values...)
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// distinct returns names without the blank and the repeated ones.
func distinct(names ...string) (kept []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && !isBlank(name) {
			seen[name], kept = true, append(kept, name)
		}
	}
	return kept
}
