#!/bin/sh
# Publishes NiFi's access on the branch "snapshot", for plans that cannot reach NiFi.
set -eu
nifikit export --snapshot snapshot.json
tree=$(printf '100644 blob %s\tsnapshot.json\n' "$(git hash-object -w snapshot.json)" | git mktree)
commit=$(git -c user.name=nifikit -c user.email=nifikit@example.com commit-tree -m "Save NiFi's access" "$tree")
git push --quiet --force origin "$commit:refs/heads/snapshot"
