//go:build realnifi && linux

package boot

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
)

const domain = ".nifi.nifi.svc.cluster.local"

// A caller speaks to NiFi with net/http alone, on a new connection each time.
type caller struct {
	w    *world
	name string // the common name in its certificate
	pod  string
	host string // if not the pod's own name
}

func (w *world) admin(pod string) caller { return caller{w: w, name: "admin", pod: pod} }

// do returns the serial number of the node's certificate.
func (c caller) do(method, path, body string, result any) (serial string, err error) {
	identity := c.w.issuer.issue(certificate{CommonName: c.name, Usages: []string{"client auth"}}, "")
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{must(tls.X509KeyPair(identity["tls.crt"], identity["tls.key"]))}}
	config.RootCAs.AddCert(c.w.issuer.cert)
	web := &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return c.w.kubelet.network.dial(ctx, c.pod+domain, "8443")
		}}}
	host := c.host
	if host == "" {
		host = c.pod + domain + ":8443"
	}
	request := must(http.NewRequestWithContext(c.w.Context(), method, "https://"+host+"/nifi-api"+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	response, err := web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= 300 {
		err = fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, reply)
	}
	if err == nil && result != nil {
		err = json.Unmarshal(reply, result)
	}
	return response.TLS.PeerCertificates[0].SerialNumber.String(), err
}

func (c caller) get(path string, result any) error {
	_, err := c.do(http.MethodGet, path, "", result)
	return err
}

// create returns the id of a new component or tenant.
func (c caller) create(path, component string) string {
	c.w.Helper()
	var created struct{ ID string }
	_, err := c.do(http.MethodPost, path, `{"revision": {"version": 0}, "component": `+component+`}`, &created)
	check(c.w.T, err)
	return created.ID
}

// members lists each member's pod and state, as in "nifi-0=CONNECTED".
func (c caller) members() (string, error) {
	var list struct {
		Cluster struct {
			Nodes []struct{ Address, Status string }
		}
	}
	err := c.get("/controller/cluster", &list)
	var members []string
	for _, node := range list.Cluster.Nodes {
		members = append(members, strings.TrimSuffix(node.Address, domain)+"="+node.Status)
	}
	slices.Sort(members)
	return strings.Join(members, " "), err
}

// queued counts the FlowFiles of the connected nodes.
func (c caller) queued() (int, error) {
	var status struct{ ControllerStatus struct{ FlowFilesQueued int } }
	err := c.get("/flow/status", &status)
	return status.ControllerStatus.FlowFilesQueued, err
}

// userID is empty if there is no such user.
func (c caller) userID(identity string) (string, error) {
	var list struct {
		Users []struct{ Component struct{ ID, Identity string } }
	}
	err := c.get("/tenants/users", &list)
	for _, user := range list.Users {
		if user.Component.Identity == identity {
			return user.Component.ID, err
		}
	}
	return "", err
}

// enqueue parks this many FlowFiles on each node.
func (c caller) enqueue(each int) {
	c.w.Helper()
	var root struct{ ID string }
	check(c.w.T, c.get("/process-groups/root", &root))
	group := "/process-groups/" + root.ID
	source := c.create(group+"/processors", fmt.Sprintf(`{"type": "org.apache.nifi.processors.standard.GenerateFlowFile",
		"config": {"properties": {"Batch Size": "%d", "File Size": "1 KB"}}}`, each))
	funnel := c.create(group+"/funnels", `{"position": {"x": 0, "y": 0}}`)
	c.create(group+"/connections", fmt.Sprintf(`{"selectedRelationships": ["success"], "source": {"id": %q, "groupId": %q, "type": "PROCESSOR"},
		"destination": {"id": %q, "groupId": %[2]q, "type": "FUNNEL"}}`, source, root.ID, funnel))
	c.w.await("the generator is valid", func() error {
		var processor struct {
			Component struct{ ValidationStatus string }
		}
		if err := c.get("/processors/"+source, &processor); err != nil {
			return err
		}
		return equal(processor.Component.ValidationStatus, "VALID")
	})
	_, err := c.do(http.MethodPut, "/processors/"+source+"/run-status", `{"revision": {"version": 1}, "state": "RUN_ONCE"}`, nil)
	check(c.w.T, err)
}
