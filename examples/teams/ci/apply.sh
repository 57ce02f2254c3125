#!/bin/sh
# Applies the spec, if NiFi would change just as the plan in plan.digest said.
set -eu
[ ! -f plan.max-removals ] || set -- --max-removals "$(cat plan.max-removals)"
nifikit reconcile --spec access --complete --approved "$(cat plan.digest)" "$@"
