// Package e2e tests the example programs, as built, against a real NiFi. It has
// only tests, which sit behind the build tag realnifi and share one cluster:
//
//	go test -tags realnifi -count 1 -timeout 0 ./internal/test/e2e
//
// Package testcluster says what they need.
package e2e
