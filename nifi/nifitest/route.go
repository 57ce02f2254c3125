package nifitest

import (
	"cmp"
	"encoding/json"
	"html"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const apiRoot = "/nifi-api"

// A call is one request, as a node handles it under the cluster's lock.
type call struct {
	*Cluster
	node        *machine
	request     *http.Request
	body        []byte
	certificate string // the identity that the caller's certificate proves, if any

	user   string
	token  *token
	query  url.Values
	params []string // the parts of the path that the route leaves open
	known  map[string]permissions
	// handled is set, in place of a reply, if a handler of Cluster.Handle is to answer.
	handled *http.Request
}

// A scope says which nodes answer a request.
type scope int

const (
	alone       scope = iota // the node, even while it starts
	coordinated              // the coordinator
	replicated               // all connected nodes, or the node if it is out of the cluster
)

type route struct {
	method, pattern string // in a pattern, * is one segment and ** is the rest
	scope           scope
	// first is the resource that the node checks before it forwards anything.
	first  string
	handle func(*call) *reply
}

func routes() [37]route {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	return [...]route{
		{get, "/controller/cluster", coordinated, "/controller", (*call).getCluster},
		{get, "/flow/cluster/summary", alone, "/flow", (*call).getSummary},
		{get, "/flow/process-groups/*/status", replicated, "/flow", (*call).getGroupStatus},
		{get, "/controller/cluster/nodes/*", coordinated, "/controller", (*call).getNode},
		{put, "/controller/cluster/nodes/*", coordinated, "/controller", (*call).putNode},
		{del, "/controller/cluster/nodes/*", coordinated, "/controller", (*call).deleteNode},
		{get, "/flow/about", alone, "/flow", (*call).getAbout},
		{get, "/flow/status", replicated, "/flow", (*call).getStatus},
		{get, "/flow/metrics/json", alone, "/flow", (*call).getMetrics},
		{get, "/controller/config", replicated, "/controller", (*call).getControllerConfig},
		{get, "/flow/connectors", replicated, "/flow", (*call).getConnectors},
		{get, "/flow/parameter-contexts", replicated, "/flow", (*call).getParameterContexts},
		{get, "/flow/current-user", replicated, "/flow", (*call).getCurrentUser},
		{get, "/flow/process-groups/*", replicated, "/flow", (*call).getGroupFlow},
		{get, "/flow/process-groups/*/controller-services", replicated, "/flow", (*call).getGroupServices},
		{get, "/system-diagnostics", replicated, "/system", (*call).getDiagnostics},
		{get, "/resources", replicated, "/resources", (*call).getResources},
		{get, "/tenants/search-results", replicated, "", (*call).searchTenants},
		{get, "/tenants/users", replicated, "", (*call).listUsers},
		{get, "/tenants/user-groups", replicated, "", (*call).listGroups},
		{post, "/tenants/*", replicated, "", (*call).createTenant},
		{get, "/tenants/*/*", replicated, "", (*call).getTenant},
		{put, "/tenants/*/*", replicated, "", (*call).putTenant},
		{del, "/tenants/*/*", replicated, "", (*call).deleteTenant},
		{post, "/policies", replicated, "", (*call).createPolicy},
		{get, "/policies/*", replicated, "", (*call).getPolicy},
		{put, "/policies/*", replicated, "", (*call).putPolicy},
		{del, "/policies/*", replicated, "", (*call).deletePolicy},
		{get, "/policies/*/**", replicated, "", (*call).getPolicyFor},
		{post, "/process-groups/*/process-groups", replicated, "", (*call).createProcessGroup},
		{get, "/process-groups/*", replicated, "", (*call).getProcessGroup},
		{del, "/process-groups/*", replicated, "", (*call).deleteProcessGroup},
		{get, "/connections/*", replicated, "", (*call).getConnection},
		{put, "/connections/*", replicated, "", (*call).putConnection},
		{put, "/processors/*/run-status", replicated, "", (*call).putRunStatus},
		{post, "/access/token", alone, "", (*call).login},
		{del, "/access/logout", alone, "", (*call).logout},
	}
}

// match reports whether a path fits a pattern, and returns its open parts.
func match(pattern, path string) (params []string, ok bool) {
	for {
		literal, rest, open := strings.Cut(pattern, "*")
		if path, ok = strings.CutPrefix(path, literal); !ok || !open {
			return params, ok && path == ""
		}
		if rest == "*" {
			return append(params, path), path != ""
		}
		segment, _, _ := strings.Cut(path, "/")
		if segment == "" {
			return nil, false
		}
		params, path, pattern = append(params, segment), path[len(segment):], rest
	}
}

// answer is the whole of the API: every request passes these checks in order.
func (r *call) answer() *reply {
	if refusal := r.misdirected(); refusal != nil {
		return refusal
	}
	path := strings.TrimSuffix(strings.TrimPrefix(r.request.URL.Path, apiRoot), "/")
	if refusal := r.authenticate(); refusal != nil && path != "/access/token" {
		return refusal
	}
	if r.handled = r.forHandler(); r.handled != nil {
		return r.forward(replicated)
	}
	found, refusal := r.route(path)
	if refusal != nil {
		return refusal
	}
	openToAll := path == "/flow/current-user" && r.version.hasConnectors()
	if found.first != "" && !openToAll {
		if refusal := r.deny(r.action(), found.first); refusal != nil {
			return refusal
		}
	}
	if refusal := r.forward(found.scope); refusal != nil {
		return refusal
	}
	r.query = r.request.URL.Query()
	r.garble(found.scope)
	return found.handle(r)
}

func (r *call) action() string {
	if r.request.Method == http.MethodGet {
		return read
	}
	return write
}

// misdirected refuses a request that is not for this node's API.
func (r *call) misdirected() *reply {
	named := cmp.Or(r.request.Host, r.request.URL.Host)
	host, port, err := net.SplitHostPort(named)
	if err != nil {
		host, port = named, ""
	}
	goodHost := strings.EqualFold(host, r.node.host) || strings.EqualFold(host, r.node.name) || host == "localhost"
	goodPort := port == "" || port == strconv.Itoa(r.node.port)
	inAPI := strings.HasPrefix(r.request.URL.Path, apiRoot+"/")
	switch {
	case goodHost && goodPort && inAPI:
		return nil
	case r.version.isOne() && goodHost && goodPort:
		return failure(http.StatusOK, "<html><title>NiFi</title><body>Did you mean: /nifi</body></html>").as(htmlText)
	case r.version.isOne():
		return failure(http.StatusOK, "<h1>System Error</h1>\n<h2>The request contained an invalid host header [<code>%s</code>]"+
			" in the request [<code>%s</code>].</h2>", html.EscapeString(named), html.EscapeString(r.request.URL.Path)).as(htmlText)
	case !goodHost:
		return r.errorPage(http.StatusBadRequest, "Invalid SNI")
	case !goodPort:
		return r.errorPage(http.StatusMisdirectedRequest, "Invalid Port Requested")
	}
	return &reply{status: http.StatusFound, header: http.Header{"Location": {"/nifi/"}}}
}

func (r *call) errorPage(status int, message string) *reply {
	if r.request.Method != http.MethodGet && r.request.Method != http.MethodPost {
		return &reply{status: status}
	}
	return failure(status, "<html><title>Error %[1]d %[2]s</title><body><h2>HTTP ERROR %[1]d %[2]s</h2></body></html>", status, message).as(htmlText)
}

func (r *call) route(path string) (route, *reply) {
	var otherMethod bool
	for _, candidate := range routes() {
		params, ok := match(candidate.pattern, path)
		switch {
		case !ok:
		case path == "/flow/connectors" && !r.version.hasConnectors(),
			strings.HasPrefix(candidate.pattern, "/tenants/*") && params[0] != usersPath && params[0] != groupsPath:
			return route{}, notFound()
		case candidate.method == r.request.Method:
			r.params = params
			return candidate, nil
		default:
			otherMethod = true
		}
	}
	area, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch {
	case otherMethod && !strings.Contains(path, "/process-groups/") && area != "connections":
		return route{}, failure(http.StatusMethodNotAllowed, "HTTP 405 Method Not Allowed")
	case isAPIArea(area):
		// NiFi may well serve this, so a 404 would mislead.
		return route{}, failure(http.StatusNotImplemented, "nifitest does not simulate %s %s: add it with Cluster.Handle", r.request.Method, path)
	}
	return route{}, notFound()
}

func isAPIArea(area string) bool {
	label, _ := kindOf(area)
	return label != "" || slices.Contains([]string{
		"access", "authentication", "connections", "controller", "counters", "data-transfer", "flow", "flowfile-queues",
		"provenance", "provenance-events", "site-to-site", "snippets", "system-diagnostics", "versions",
	}, area)
}

func notFound() *reply {
	return failure(http.StatusNotFound, "The specified resource could not be found.")
}

// decode reads the request's JSON body. An empty one leaves the entity as it is.
func (r *call) decode(entity any) *reply {
	if len(r.body) == 0 {
		return nil
	}
	if !strings.HasPrefix(r.request.Header.Get("Content-Type"), jsonText) {
		return failure(http.StatusUnsupportedMediaType, "HTTP 415 Unsupported Media Type")
	}
	if err := json.Unmarshal(r.body, entity); err != nil {
		return failure(http.StatusBadRequest, "Unexpected character: %v", err)
	}
	return nil
}
