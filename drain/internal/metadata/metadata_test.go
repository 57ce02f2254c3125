package metadata

import (
	"net/http"
	"testing"
)

// Go never sends loopback requests to a proxy, so no local server can show this.
func TestServiceTakesNoProxy(t *testing.T) {
	service, err := New("http://127.0.0.1:1")
	if err != nil {
		t.Fatal(err)
	}
	if transport, ok := service.http.Transport.(*http.Transport); !ok || transport.Proxy != nil {
		t.Error("the transport may use a proxy")
	}
}
