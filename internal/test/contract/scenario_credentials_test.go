package contract

import (
	"net/url"

	"github.com/nifikit/nifikit/nifi"
)

// credentials covers passwords, tokens and proxies.
func credentials(s *session) {
	s.fails(nifi.ErrUnauthorized, errOf(s.client(s.first, "").Version(s.ctx)))
	s.fails(nifi.ErrUnauthorized, errOf(s.client(s.first, "", nifi.WithLogin(loginUser, "wrong")).Version(s.ctx)))

	s.do("grant", loginUser, "read", "/flow")
	client := s.client(s.first, "", nifi.WithLogin(loginUser, s.stage.password()))
	caller, err := client.CurrentUser(s.ctx)
	s.ok(err)
	s.equal(caller, nifi.Caller{Identity: loginUser})
	s.ok(client.Close(s.ctx))

	login := func(body, accept string) raw {
		header := map[string]string{"Content-Type": "application/x-www-form-urlencoded", "Accept": accept}
		return raw{via: s.first, as: "-", line: "POST /access/token", body: body, header: header}
	}
	form := url.Values{"username": {loginUser}, "password": {s.stage.password()}}.Encode()
	s.send(login("username=x", "text/plain"), 400, "must be specified")
	s.send(login(form, "application/json"), 406, "Not Acceptable")
	token := s.send(login(form, "text/plain"), 201, ".")

	// A token is good on one node, and overrides the administrator's certificate.
	bearer := map[string]string{"Authorization": "Bearer " + token}
	s.send(raw{via: s.first, line: "GET /flow/current-user", header: bearer}, 200, loginUser)
	s.send(raw{via: s.second, line: "GET /flow/about", header: bearer}, 401, "invalid_token")
	s.send(raw{via: s.first, line: "GET /flow/about", header: map[string]string{"Authorization": "Bearer garbage"}}, 401, "invalid_token")
	cookie := map[string]string{"Cookie": "__Secure-Authorization-Bearer=" + token}
	s.send(raw{via: s.first, as: "-", line: "GET /flow/about", header: cookie}, 200, s.Version)
	s.send(raw{via: s.first, as: "-", line: "DELETE /access/logout", header: cookie}, 403, "")
	s.send(raw{via: s.first, as: "-", line: "DELETE /access/logout", header: bearer}, 200, "")
	s.send(raw{via: s.first, as: "-", line: "GET /flow/about", header: bearer}, 401, "Revoked")

	const gateway = "CN=gateway"
	s.fails(nifi.ErrForbidden, errOf(s.client(s.first, gateway, nifi.WithProxiedUser(admin)).CurrentUser(s.ctx)))
	s.do("grant", gateway, "write", "/proxy")
	caller, err = s.client(s.first, gateway, nifi.WithProxiedUser(admin)).CurrentUser(s.ctx)
	s.ok(err)
	s.equal(caller.Identity, admin)

	// A node without /proxy answers for itself, but cannot forward.
	s.do("distrust", s.second.Identity)
	s.send(raw{via: s.second, line: "GET /flow/about"}, 200, s.Version)
	s.send(raw{via: s.second, line: "GET /controller/cluster"}, 403, "Proxy Server not trusted")
	s.fails(nifi.ErrForbidden, errOf(s.client(s.second, admin).CreateUser(s.ctx, "never")))
	s.do("trust", s.second.Identity)
}
