package nifitest

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const bearerCookie = "__Secure-Authorization-Bearer"

type token struct {
	identity string
	expires  time.Time
	revoked  bool
}

// authenticate sets the call's user. A token overrides a certificate.
func (r *call) authenticate() *reply {
	bearer, hasToken := strings.CutPrefix(r.request.Header.Get("Authorization"), "Bearer ")
	if cookie, err := r.request.Cookie(bearerCookie); err == nil {
		if r.action() == write && !r.provesOrigin() {
			return &reply{status: http.StatusForbidden}
		}
		if !hasToken {
			bearer, hasToken = cookie.Value, true
		}
	}
	switch {
	case hasToken:
		return r.checkToken(bearer)
	case r.certificate == "":
		return failure(http.StatusUnauthorized, "Unauthorized").as(filterText)
	}
	// Each link of the chain must be allowed to speak for the one before it.
	r.user = r.certificate
	chain := proxiedEntities(r.request.Header.Get("X-ProxiedEntitiesChain"))
	for i := len(chain) - 1; i >= 0; i-- {
		if !r.may(write, "/proxy") {
			return untrustedProxy()
		}
		r.user = chain[i]
	}
	return nil
}

// claimedGroups returns the groups that a proxy names for its user, as a login's claims would.
func (r *call) claimedGroups() []string {
	chain := proxiedEntities(r.request.Header.Get("X-ProxiedEntitiesChain"))
	if r.token != nil || len(chain) == 0 || r.user != chain[0] {
		return nil
	}
	return proxiedEntities(r.request.Header.Get("X-ProxiedEntityGroups"))
}

// provesOrigin is NiFi's defence against cross-site requests.
func (r *call) provesOrigin() bool {
	cookie, err := r.request.Cookie("__Secure-Request-Token")
	return err == nil && cookie.Value == r.request.Header.Get("Request-Token")
}

func (r *call) checkToken(bearer string) *reply {
	var problem string
	switch found := r.node.tokens[bearer]; {
	case strings.Count(bearer, ".") != 2:
		problem = "Malformed token"
	case found == nil:
		problem = "Signed JWT rejected: Another algorithm expected, or no matching key(s) found"
	case found.revoked:
		problem = "Access Token Revoked"
	case !r.now.Before(found.expires):
		return failure(http.StatusUnauthorized, "Session Expired").as(filterText)
	default:
		r.user, r.token = found.identity, found
		return nil
	}
	challenge := `error="invalid_token", error_description="An error occurred while attempting to decode the Jwt: ` +
		problem + `", error_uri="https://tools.ietf.org/html/rfc6750#section-3.1"`
	if r.version.namesResourceMetadata() {
		challenge += `, resource_metadata="` + r.uri("/.well-known/oauth-protected-resource") + `"`
	}
	refusal := failure(http.StatusUnauthorized, "Unauthorized %s", challenge).as(filterText)
	refusal.header = http.Header{"Www-Authenticate": {"Bearer " + challenge}}
	return refusal
}

// namesResourceMetadata is true of 2.9 and not of 2.6. The releases between were not tried.
func (v version) namesResourceMetadata() bool { return v.major == 2 && v.minor >= 9 }

var entityPattern = regexp.MustCompile(`<<([A-Za-z0-9+/=]*)>>|<((?:\\[<>]|[^<>])*)>`)

// proxiedEntities reads a chain such as <alice><CN=gateway>, end user first.
func proxiedEntities(header string) []string {
	if header == "" {
		return nil
	}
	var chain []string
	for _, entity := range entityPattern.FindAllStringSubmatch(header, -1) {
		name := entity[2]
		if decoded, err := base64.StdEncoding.DecodeString(entity[1]); err == nil && entity[1] != "" {
			name = string(decoded)
		}
		chain = append(chain, strings.NewReplacer(`\<`, "<", `\>`, ">").Replace(name))
	}
	return chain
}

func (r *call) login() *reply {
	accept := r.request.Header.Get("Accept")
	if accept != "" && !strings.Contains(accept, plainText) && !strings.Contains(accept, "*/*") {
		return failure(http.StatusNotAcceptable, "HTTP 406 Not Acceptable")
	}
	form, _ := url.ParseQuery(string(r.body)) // What cannot be parsed counts as missing.
	identity, password := form.Get("username"), form.Get("password")
	switch {
	case len(r.config.Passwords) == 0:
		return failure(http.StatusConflict, "Username/Password login not supported by this NiFi.")
	case identity == "" || password == "":
		return failure(http.StatusBadRequest, "The username and password must be specified.")
	case r.config.Passwords[identity] != password:
		return failure(http.StatusBadRequest, "The supplied username and password are not valid.")
	}
	issued := &token{identity: identity, expires: r.now.Add(r.config.TokenLifetime)}
	claims, err := json.Marshal(object{"sub": identity, "jti": r.newID(), "iat": r.now.Unix(), "exp": issued.expires.Unix()})
	if err != nil {
		return unexpected()
	}
	encode := base64.RawURLEncoding.EncodeToString
	bearer := encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + "." + encode([]byte(r.node.name))
	r.node.tokens[bearer] = issued
	return &reply{status: http.StatusCreated, contentType: plainText, body: bearer, header: http.Header{
		"Set-Cookie": {bearerCookie + "=" + bearer + "; Path=/; Secure; HttpOnly; SameSite=Strict"},
	}}
}

func (r *call) logout() *reply {
	if r.token != nil {
		r.token.revoked = true
	}
	return &reply{status: http.StatusOK}
}
