#!/bin/sh
# Makes the calls that NiFi 2 makes to Kubernetes, as the service account $1 of
# the namespace nifi. It fails at the first that is refused.
set -eu
account=system:serviceaccount:nifi:$1
as_nifi() { kubectl --as "$account" -n nifi "$@"; }

if ! as_nifi get secrets 2>&1 | grep -q Forbidden; then
	echo "$account may list Secrets, or RBAC is not in force" >&2
	exit 1
fi

# KubernetesLeaderElectionManager creates a lease that is missing, reads it, and
# renews it or takes it over with a merge patch.
leases=/apis/coordination.k8s.io/v1/namespaces/nifi/leases
for lease in cluster-coordinator primary-node; do
	as_nifi create --raw "$leases" -f - <<-END
		{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "$lease"},
		 "spec": {"holderIdentity": "nifi-0:11443", "leaseDurationSeconds": 15}}
	END
	as_nifi patch lease "$lease" --type merge --patch '{"spec": {"holderIdentity": "nifi-1:11443"}}'
	as_nifi get --raw "$leases/$lease" | grep -q '"holderIdentity":"nifi-1:11443"'
	kubectl delete --raw "$leases/$lease" # as the administrator, for the next run
done

# KubernetesConfigMapStateProvider sets a component's state, changes it, reads
# it, lists all components and clears it.
maps=/api/v1/namespaces/nifi/configmaps
state() { echo '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "nifi-component-1"}, "data": {"offset": "'"$1"'"}}'; }
state 1 | as_nifi create --raw "$maps" -f -
state 2 | as_nifi replace --raw "$maps/nifi-component-1" --validate=false -f -
as_nifi get --raw "$maps/nifi-component-1" | grep -q '"offset":"2"'
as_nifi get --raw "$maps" | grep -q nifi-component-1
as_nifi delete --raw "$maps/nifi-component-1"
