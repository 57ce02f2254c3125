//go:build realnifi && linux

package boot

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"software.sslmate.com/src/go-pkcs12"
)

// A certificate is what the stand-in for cert-manager reads of a Certificate's spec.
type certificate struct {
	SecretName, CommonName string
	DNSNames, Usages       []string
	Keystores              struct {
		PKCS12 struct {
			Create            bool
			PasswordSecretRef corev1.SecretKeySelector
		}
	}
}

type issuer struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sign makes a key and its certificate. The zero issuer has it sign itself.
func (i issuer) sign(template *x509.Certificate) issuer {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template.NotBefore, template.NotAfter, template.BasicConstraintsValid = time.Now().Add(-time.Hour), time.Now().AddDate(0, 0, 1), true
	if i.cert == nil {
		i = issuer{template, key}
	}
	return issuer{must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, i.cert, &key.PublicKey, i.key)))), key}
}

func newIssuer() issuer {
	return issuer{}.sign(&x509.Certificate{Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, KeyUsage: x509.KeyUsageCertSign})
}

func (i issuer) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.cert.Raw})
}

// issue returns the content of a certificate's Secret. With a password it has the stores too.
func (i issuer) issue(c certificate, password string) files {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: c.CommonName}, DNSNames: c.DNSNames, KeyUsage: x509.KeyUsageDigitalSignature}
	for name, usage := range map[string]x509.ExtKeyUsage{"server auth": x509.ExtKeyUsageServerAuth, "client auth": x509.ExtKeyUsageClientAuth} {
		if slices.Contains(c.Usages, name) {
			template.ExtKeyUsage = append(template.ExtKeyUsage, usage)
		}
	}
	leaf := i.sign(template)
	content := files{"ca.crt": i.pem(), "tls.crt": leaf.pem(),
		"tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(leaf.key))})}
	if password != "" {
		content["keystore.p12"] = must(pkcs12.Modern2023.Encode(leaf.key, leaf.cert, []*x509.Certificate{i.cert}, password))
		content["truststore.p12"] = must(pkcs12.Modern2023.EncodeTrustStore([]*x509.Certificate{i.cert}, password))
	}
	return content
}

// issueAll fills the Secret of each Certificate: where it is empty, or anew.
func (i issuer) issueAll(ctx context.Context, kube client.Client, renew bool) error {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "cert-manager.io/v1", "kind": "CertificateList"}}
	if err := kube.List(ctx, list); err != nil {
		return err
	}
	for _, item := range list.Items {
		var c certificate
		if err := json.Unmarshal(must(json.Marshal(item.Object["spec"])), &c); err != nil {
			return err
		}
		var passwords corev1.Secret
		stores := c.Keystores.PKCS12
		if stores.Create {
			if err := kube.Get(ctx, client.ObjectKey{Name: stores.PasswordSecretRef.Name}, &passwords); err != nil {
				return err
			}
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.SecretName, Namespace: item.GetNamespace()}}
		_, err := controllerutil.CreateOrUpdate(ctx, kube, secret, func() error {
			if renew || secret.Data == nil {
				secret.Data = i.issue(c, string(passwords.Data[stores.PasswordSecretRef.Key]))
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("issue %s: %w", item.GetName(), err)
		}
	}
	return nil
}
