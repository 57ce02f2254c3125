//go:build realnifi && linux

package boot

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	corev1 "k8s.io/api/core/v1"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// gateway is the test's own address. Pods are on a bridge behind it, within the
// test's network namespace, which has no way out.
const gateway = "10.77.0.1"

// network gives each pod an address, and a name in a shared hosts file.
type network struct {
	hostsFile string

	mu        sync.Mutex
	addresses map[string]string // by the pod's full name, so that it keeps its address
	links     int
}

func shell(ctx context.Context, script string, args ...string) error {
	output, err := exec.CommandContext(ctx, "sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return nil
}

func createBridge(ctx context.Context) error {
	return shell(ctx, "ip link show pods || { ip link add name pods address 02:00:00:00:00:01 type bridge; ip address add $1/24 dev pods; ip link set pods up; }", gateway)
}

func fullName(pod *corev1.Pod) string {
	if pod.Spec.Subdomain == "" {
		return pod.Name
	}
	return fmt.Sprintf("%s.%s.%s.svc.cluster.local", pod.Spec.Hostname, pod.Spec.Subdomain, pod.Namespace)
}

func (n *network) assign(name string) (address, link string, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.links++
	if n.addresses[name] == "" {
		n.addresses[name] = fmt.Sprintf("10.77.0.%d", len(n.addresses)+2)
		short, _, _ := strings.Cut(name, ".")
		// Appended, because the pods have this very file mounted.
		err = shell(context.Background(), `echo "$1" >>"$2"`, n.addresses[name]+" "+name+" "+short, n.hostsFile)
	}
	return n.addresses[name], fmt.Sprint("pod", n.links), err
}

// join makes a pod's network namespace, which lasts until leave is called.
func (n *network) join(ctx context.Context, pod *corev1.Pod) (address, namespace string, leave func(), err error) {
	address, link, err := n.assign(fullName(pod))
	if err != nil {
		return "", "", nil, err
	}
	holder := exec.Command("sleep", "infinity")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	wait, err := testcluster.Spawn(holder)
	if err != nil {
		return "", "", nil, err
	}
	leave = func() {
		_ = shell(context.Background(), "ip link delete $1", link) // at once, so that its address is free
		_ = holder.Process.Signal(os.Kill)
		_ = wait()
	}
	// An address keeps its MAC too, or its peers would send to the last pod's for a while.
	mac := fmt.Sprintf("02:00:00:00:00:%02x", net.ParseIP(address).To4()[3])
	err = shell(ctx, `ip link add name $1 master pods up type veth peer name eth0 address $4 netns $2
		nsenter --target $2 --net sh -ec "ip link set lo up; ip address add $3/24 dev eth0; ip link set eth0 up"`,
		link, fmt.Sprint(holder.Process.Pid), address, mac)
	return address, fmt.Sprintf("/proc/%d/ns/net", holder.Process.Pid), leave, err
}

// dial reaches a pod by its full name.
func (n *network) dial(ctx context.Context, name, port string) (net.Conn, error) {
	n.mu.Lock()
	address := n.addresses[name]
	n.mu.Unlock()
	if address == "" {
		return nil, fmt.Errorf("no pod has had the name %s", name)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(address, port))
}
