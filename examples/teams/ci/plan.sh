#!/bin/sh
# Prints the plan as Markdown, and writes its digest to plan.digest. It needs no NiFi.
set -eu
nifikit validate --spec access >&2
git fetch --quiet origin snapshot
git show FETCH_HEAD:snapshot.json >snapshot.json
[ ! -f plan.max-removals ] || set -- --max-removals "$(cat plan.max-removals)"
plan() { nifikit reconcile --spec access --from-snapshot snapshot.json --dry-run --complete "$@"; }
plan --format markdown "$@"
plan --json "$@" | sed -n 's/^  "digest": "\([^"]*\)".*/\1/p' >plan.digest
