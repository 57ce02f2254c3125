//go:build realnifi && linux

package boot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type files = map[string][]byte

// mountVolumes prepares each volume's folder, or renews it, and fails while something is missing.
func (p *pod) mountVolumes(ctx context.Context) error {
	for _, volume := range p.Spec.Volumes {
		dir := filepath.Join(p.dir, "volumes", volume.Name)
		if source := volume.PersistentVolumeClaim; source != nil {
			var claim corev1.PersistentVolumeClaim
			if err := p.kube.Get(ctx, client.ObjectKey{Name: source.ClaimName}, &claim); err != nil {
				return err
			}
			dir = filepath.Join(p.kubelet.dir, "claims", claim.Name+"."+string(claim.UID))
		}
		if _, mounted := p.volumes.Load(volume.Name); mounted && volume.Secret == nil && volume.ConfigMap == nil {
			continue
		}
		content, err := p.contentOf(ctx, volume)
		if err == nil {
			err = errors.Join(p.makeFolder(dir), project(dir, content))
		}
		if err != nil {
			return fmt.Errorf("volume %s: %w", volume.Name, err)
		}
		p.volumes.Store(volume.Name, dir)
	}
	return nil
}

// makeFolder stands in for fsGroup.
func (p *pod) makeFolder(dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o775), os.Chmod(dir, 0o775), os.Chown(dir, 0, int(ptr.Deref(p.Spec.SecurityContext.FSGroup, 0))))
}

func (p *pod) contentOf(ctx context.Context, volume corev1.Volume) (files, error) {
	switch {
	case volume.Secret != nil:
		content, err := p.secret(ctx, volume.Secret.SecretName)
		if ptr.Deref(volume.Secret.Optional, false) {
			err = client.IgnoreNotFound(err)
		}
		return content, err
	case volume.ConfigMap != nil:
		var configMap corev1.ConfigMap
		err := p.kube.Get(ctx, client.ObjectKey{Name: volume.ConfigMap.Name}, &configMap)
		content := files{}
		for name, text := range configMap.Data {
			content[name] = []byte(text)
		}
		return content, err
	case volume.Projected != nil: // only the one that Kubernetes adds for the service account
		var request authenticationv1.TokenRequest
		err := p.kube.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: p.Spec.ServiceAccountName}}, &request)
		return files{"token": []byte(request.Status.Token), "ca.crt": p.authority, "namespace": []byte(p.Namespace)}, err
	case volume.EmptyDir != nil, volume.PersistentVolumeClaim != nil:
		return nil, nil
	}
	return nil, errors.New("the stand-in does not know this kind of volume")
}

func (p *pod) secret(ctx context.Context, name string) (files, error) {
	var secret corev1.Secret
	err := p.kube.Get(ctx, client.ObjectKey{Name: name}, &secret)
	return secret.Data, err
}

// project writes files as the kubelet does: each is a link into ..data, and a
// change only swaps that one link. This is what hides a renewal from NiFi.
func project(dir string, content files) error {
	changed := slices.ContainsFunc(slices.Collect(maps.Keys(content)), func(name string) bool {
		old, err := os.ReadFile(filepath.Join(dir, name))
		return err != nil || !slices.Equal(old, content[name])
	})
	if !changed {
		return nil
	}
	version, err := os.MkdirTemp(dir, "..")
	if err != nil {
		return err
	}
	for name, data := range content {
		err = errors.Join(err, os.WriteFile(filepath.Join(version, name), data, 0o644))
		_ = os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)) // it may be there already
	}
	next := filepath.Join(dir, "..data_tmp")
	return errors.Join(err, os.Chmod(version, 0o755), os.Symlink(filepath.Base(version), next), os.Rename(next, filepath.Join(dir, "..data")))
}
