package testcluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Do sends one request as the admin to a node that is connected. The path is
// below /nifi-api, and the body is JSON or empty.
func (c *Cluster) Do(tb testing.TB, method, path, body string) (status int, response string) {
	tb.Helper()
	return c.DoAs(tb, c.Admin, method, path, body)
}

// DoAs is Do with who's certificate, or with none if who is nil.
func (c *Cluster) DoAs(tb testing.TB, who *Credential, method, path, body string) (status int, response string) {
	tb.Helper()
	var n *Node
	check(tb, c.await("a connected node", nil, func() (err error) {
		n, err = c.connectedNode()
		return err
	}))
	return n.DoAs(tb, who, method, path, body)
}

// Do is [Cluster.Do] for this node, connected or not.
func (n *Node) Do(tb testing.TB, method, path, body string) (status int, response string) {
	tb.Helper()
	return n.DoAs(tb, n.cluster.Admin, method, path, body)
}

// DoAs is [Cluster.DoAs] for this node, connected or not.
func (n *Node) DoAs(tb testing.TB, who *Credential, method, path, body string) (status int, response string) {
	tb.Helper()
	status, response, err := n.send(who, method, path, body)
	check(tb, err)
	return status, response
}

func (n *Node) send(who *Credential, method, path, body string) (int, string, error) {
	request, err := http.NewRequest(method, n.URL+"/nifi-api"+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := n.cluster.HTTPClient(who).Do(request)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}

// object is a JSON object in a request.
type object map[string]any

// refusal is an answer other than success.
type refusal struct {
	request string
	status  int
	text    string
}

func (r *refusal) Error() string { return fmt.Sprintf("%s: %d %.300s", r.request, r.status, r.text) }

// statusOf returns the status with which NiFi refused, or 0 if err is no refusal.
func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}

// call sends in as the admin, and decodes a successful answer into out. Either
// may be nil.
func (n *Node) call(method, path string, in object, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	status, text, err := n.send(n.cluster.Admin, method, path, string(body))
	switch {
	case err != nil:
		return err
	case status >= http.StatusMultipleChoices:
		return &refusal{request: method + " " + path + " on " + n.Name, status: status, text: text}
	case out == nil:
		return nil
	}
	return json.Unmarshal([]byte(text), out)
}

// call is [Node.call] on a connected node.
func (c *Cluster) call(method, path string, in object, out any) error {
	n, err := c.connectedNode()
	if err != nil {
		return err
	}
	return n.call(method, path, in, out)
}

// insist repeats a call until the cluster has settled enough to accept it.
func (c *Cluster) insist(method, path string, in object, out any) error {
	return c.await(method+" "+path, nil, func() error { return c.call(method, path, in, out) })
}

// entity is what NiFi wraps a tenant, a policy or a component in.
type entity struct {
	ID       string `json:"id"`
	Revision struct {
		Version int `json:"version"`
	} `json:"revision"`
	Component struct {
		Name             string `json:"name"`
		Identity         string `json:"identity"`
		Resource         string `json:"resource"`
		ValidationStatus string `json:"validationStatus"`
		Users            []ref  `json:"users"`
		UserGroups       []ref  `json:"userGroups"`
	} `json:"component"`
}

type ref struct {
	ID string `json:"id"`
}

// creation is the request that creates component.
func creation(component object) object {
	return object{"revision": object{"version": 0}, "component": component}
}
