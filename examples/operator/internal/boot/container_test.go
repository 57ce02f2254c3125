//go:build realnifi && linux

package boot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// An image is a folder that each container gets a copy of, and what is mounted into that.
type image struct {
	files   string
	mounts  []mount
	env     []string
	workDir string
	user    int64
}

type mount struct {
	from, to string
	writable bool
}

// enter runs as process 1 of new namespaces. Its arguments are triples for mounts,
// then "--" and the command.
const enter = `
mount --make-rprivate /
root=$1 name=$2 network=$3 user=$4 dir=$5; shift 5
hostname "$name"
while [ "$1" != -- ]; do
	if [ -d "$1" ]; then mkdir -p "$root$2"; else [ -e "$root$2" ] || touch "$root$2"; fi
	mount --bind -o "$3" "$1" "$root$2"; shift 3
done
shift
mount -t proc proc "$root/proc"
exec nsenter --net="$network" chroot "$root" setpriv --reuid "${user%:*}" --regid "${user#*:}" --clear-groups --no-new-privs --pdeathsig keep env -C "$dir" "$@"`

// exec runs a command in a container until it ends. When ctx ends it gets SIGTERM,
// and after grace SIGKILL.
func (p *pod) exec(ctx context.Context, c corev1.Container, command []string, grace time.Duration) error {
	image, found := p.images[c.Image]
	if !found {
		return fmt.Errorf("no image %s", c.Image)
	}
	root := filepath.Join(p.dir, c.Name)
	env, err := p.variables(ctx, c)
	mounts, mountErr := p.mountsOf(c)
	if err = errors.Join(err, mountErr, shell(ctx, `[ -d "$2" ] || cp -a "$1" "$2"`, image.files, root)); err != nil {
		return err
	}
	user := ptr.Deref(p.Spec.SecurityContext.RunAsUser, image.user)
	args := []string{"-ec", enter, "sh", root, p.Name, p.netns, fmt.Sprintf("%d:%d", user, ptr.Deref(p.Spec.SecurityContext.FSGroup, user)), image.workDir}
	for _, m := range slices.Concat(image.mounts, mounts) {
		args = append(args, m.from, m.to, map[bool]string{true: "rw", false: "ro"}[m.writable])
	}
	args = append(args, "--")
	for _, word := range command {
		args = append(args, expand(word, env))
	}

	log, err := os.OpenFile(root+".log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, "sh", args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(image.env, env), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS, Unshareflags: syscall.CLONE_NEWNS, Setsid: true}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, grace
	if err := log.Chown(int(user), -1); err != nil { // a hook opens it again, as /proc/1/fd/1
		return err
	}
	wait, err := testcluster.Spawn(cmd)
	if err != nil {
		return err
	}
	return wait()
}

func (p *pod) mountsOf(c corev1.Container) ([]mount, error) {
	mounts := []mount{{from: p.network.hostsFile, to: "/etc/hosts"}}
	for _, m := range c.VolumeMounts {
		volume, _ := p.volumes.Load(m.Name)
		from := filepath.Join(volume.(string), m.SubPath)
		if _, err := os.Stat(from); err != nil {
			if err := p.makeFolder(from); err != nil {
				return nil, err
			}
		}
		mounts = append(mounts, mount{from, m.MountPath, !m.ReadOnly})
	}
	return mounts, nil
}

func (p *pod) variables(ctx context.Context, c corev1.Container) ([]string, error) {
	env := []string{"KUBERNETES_SERVICE_HOST=" + gateway, "KUBERNETES_SERVICE_PORT=6443", "HOSTNAME=" + p.Name}
	for _, v := range c.Env {
		value := expand(v.Value, env)
		switch from := v.ValueFrom; {
		case from == nil:
		case from.FieldRef != nil:
			value = map[string]string{"metadata.name": p.Name, "metadata.namespace": p.Namespace}[from.FieldRef.FieldPath]
		case from.SecretKeyRef != nil:
			content, err := p.secret(ctx, from.SecretKeyRef.Name)
			if content[from.SecretKeyRef.Key] == nil {
				return nil, errors.Join(client.IgnoreNotFound(err), fmt.Errorf("no Secret has the value of %s", v.Name))
			}
			value = string(content[from.SecretKeyRef.Key])
		}
		env = append(env, v.Name+"="+value)
	}
	return env, nil
}

// expand replaces each $(NAME) that env defines.
func expand(text string, env []string) string {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		text = strings.ReplaceAll(text, "$("+name+")", value)
	}
	return text
}
