package controller

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

// entryNodes is how many nodes the client is told of. It learns of the others.
const entryNodes = 3

// A session is what lasts from one pass over a cluster to the next. Losing it,
// as in a restart, delays timers and repeats events, and does no other harm.
type session struct {
	uid         types.UID
	credentials map[string][]byte
	rescue      bool

	client *nifi.Client
	scaler *scale.Scaler
	pods   *podProvider

	// Each of these belongs to one controller.
	advising    advising
	rebalancing rebalancing
	disruptions disruptions
}

// sessions holds a session for each cluster, by name.
type sessions struct {
	mu     sync.Mutex
	byName map[string]*session
}

func (s *sessions) forget(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byName, name)
}

// session returns the cluster's session, which is new if its credentials or its scaler's options are.
func (o *operator) session(ctx context.Context, cluster *v1alpha1.NiFiCluster) (*session, error) {
	var secret corev1.Secret
	if err := o.kube.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Spec.ClientSecret}, &secret); err != nil {
		return nil, fmt.Errorf("spec.clientSecret: %w", err)
	}
	o.sessions.mu.Lock()
	defer o.sessions.mu.Unlock()
	if s := o.sessions.byName[cluster.Name]; s != nil && s.fits(cluster, secret.Data) {
		return s, nil
	}
	s, err := o.newSession(cluster, secret.Data)
	if err != nil {
		return nil, fmt.Errorf("spec.clientSecret: Secret %s: %w", secret.Name, err)
	}
	o.sessions.byName[cluster.Name] = s
	return s, nil
}

func (s *session) fits(cluster *v1alpha1.NiFiCluster, credentials map[string][]byte) bool {
	return s.uid == cluster.UID && s.rescue == cluster.Spec.Rescue && maps.EqualFunc(s.credentials, credentials, slices.Equal)
}

func (o *operator) newSession(cluster *v1alpha1.NiFiCluster, credentials map[string][]byte) (*session, error) {
	secured, err := tlsConfig(credentials)
	if err != nil {
		return nil, err
	}
	var urls []string
	for ordinal := range int32(entryNodes) {
		urls = append(urls, "https://"+o.Address(cluster, podName(cluster, ordinal)))
	}
	// The next pass is the retry, so a call need not wait out an election.
	nifiClient, err := nifi.NewClient(urls, nifi.WithTLSConfig(secured), nifi.WithRetryTimeout(3*time.Second))
	if err != nil {
		return nil, err
	}

	pods := &podProvider{kube: o.kube, address: o.Address}
	opts := o.Scale
	opts.Admit = authorizer.Admit(nifiClient)
	opts.Bootstrap = true // only ever while no volume holds a flow
	opts.Rescue = cluster.Spec.Rescue
	opts.OnEvent = func(event scale.Event) { o.recordNode(cluster, event.Node) }
	return &session{
		uid: cluster.UID, credentials: credentials, rescue: opts.Rescue,
		client: nifiClient, scaler: scale.New(nifiClient, pods, opts), pods: pods,
		disruptions: disruptions{lastLeaving: map[string]time.Time{}},
	}, nil
}

func tlsConfig(credentials map[string][]byte) (*tls.Config, error) {
	certificate, err := tls.X509KeyPair(credentials[corev1.TLSCertKey], credentials[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, fmt.Errorf("tls.crt and tls.key: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(credentials["ca.crt"]) {
		return nil, errors.New("ca.crt holds no certificate in PEM")
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: authorities}, nil
}
