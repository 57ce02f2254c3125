// Package contract holds the client and the simulator to a real NiFi. It has
// only tests.
//
// Each file scenario_NAME_test.go drives a three-node cluster through package
// nifi, and with raw requests where the client would refuse to send them. A
// scenario is run in four ways:
//
//   - TestRealNiFi runs it on each NiFi at hand, under the build tag realnifi.
//   - TestSimulator runs it on package nifitest.
//   - TestClientReplay runs it on what the real NiFi answered.
//   - TestSimulatorReplay sends the recorded requests to nifitest, and compares
//     the status, error text and fields of each answer, and the order of states.
//
// A recording in testdata names NiFi's version and a hash of its scenario's
// code, and is refused once that has changed. Never edit one. Record again:
//
//	go test -tags realnifi -count 1 -timeout 0 ./internal/test/contract -record
//
// The client may repeat a read, skip one, or ask for the cluster summary as
// often as it likes. Any other change to its requests needs a new recording.
package contract
