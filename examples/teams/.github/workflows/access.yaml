name: access
on:
  pull_request:
  push:
    branches: [main]
    paths: [access/**, plan.digest]
  schedule: [{cron: "17 * * * *"}]
  workflow_dispatch:

jobs:
  plan: # has no credentials, so it is safe on anyone's pull request
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - name: Install nifikit
        run: go install github.com/nifikit/nifikit/examples/nifikit@latest
      - name: Plan
        run: sh ci/plan.sh >>"$GITHUB_STEP_SUMMARY"
      - name: Check that the pull request holds this plan's digest
        run: git add plan.digest && git diff --cached --exit-code plan.digest

  apply:
    if: github.event_name != 'pull_request'
    runs-on: [self-hosted, nifi] # has nifikit, and a context for the cluster
    permissions: {contents: write}
    concurrency: nifi-access
    steps:
      - uses: actions/checkout@v4
      - name: Apply what was approved
        if: github.event_name == 'push'
        run: sh ci/apply.sh
      - name: Publish a snapshot
        if: always()
        run: sh ci/snapshot.sh
