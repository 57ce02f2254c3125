package aws

import (
	"net/http"
	"testing"
)

// Go never sends loopback requests to a proxy, so no local server can show this.
func TestMetadataTakesNoProxy(t *testing.T) {
	if transport, ok := newIMDS("http://127.0.0.1:1").http.Transport.(*http.Transport); !ok || transport.Proxy != nil {
		t.Error("the transport may use a proxy")
	}
}
