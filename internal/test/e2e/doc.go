// Package e2e tests the example programs, as built, against a real NiFi. It has
// only tests, which sit behind the build tag realnifi and share the cluster of
// testcluster.LivedIn:
//
//	go test -tags realnifi -count 1 -timeout 0 ./internal/test/e2e
//
// Package testcluster says what they need. A test with a cluster of its own ends
// the shared one, so its file sorts before or after all that share.
package e2e
