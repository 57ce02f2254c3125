// Package boot holds the tests that boot the chart and the operator: on a real
// API server and controller manager, with a real NiFi 2 in each pod.
//
// No container engine is needed. A stand-in for the scheduler and the kubelet runs
// each pod's own commands, variables, mounts, probes and hooks in Linux namespaces,
// as the pod's user. Another issues what the chart asks of cert-manager. The tests
// need the build tag realnifi, root, and the programs ip, nsenter, setpriv and curl.
// The README in examples/kubernetes says what they do not prove.
package boot
