// Package testcluster runs tests against a real, secured Apache NiFi. It speaks
// to NiFi with net/http alone, so that it is an independent witness of what the
// rest of the module does.
//
// A package opts in from a file with the build tag realnifi:
//
//	func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }
//
// Its tests then share the [LivedIn] cluster, or the same one as NiFi seeds it
// ([Shared]), or [Start] one of their own, which costs far more time. Only one
// cluster runs at a time, so none suits parallel tests. Run them with
//
//	go test -tags realnifi -count 1 -timeout 0 ./...
//
// "-timeout 0" is needed because packages wait for their turn, and the go
// command would count that wait. Each package still gets 30 minutes for each
// distribution once its turn has come, or the duration in NIFI_TEST_TIMEOUT.
//
// # What it needs
//
//   - NiFi: unpack official releases into the folder nifikit under
//     [os.UserCacheDir], or list their folders in NIFI_HOME, separated as in PATH.
//     They are only read. The tests run once for each.
//   - Java 11 to 21 for NiFi 1.x, and 21 or later for 2.x: in JAVA_HOME, on the
//     PATH or under /usr/lib/jvm.
//   - ZooKeeper: Debian's packages libzookeeper-java, libdropwizard-metrics-java
//     and libsnappy-java, or any other jars named by ZOOKEEPER_CLASSPATH.
//   - For a [Directory], Debian's slapd and ldap-utils.
//
// The first use of a distribution rehearses a start, and keeps NiFi's unpacked
// extensions and Java's class archive in nifikit-testcluster under the same cache
// folder. Deleting that is safe while no test runs.
//
// # Isolation
//
// NiFi binds its cluster protocol port on every interface. On Linux the tests
// therefore run in a network namespace that has only loopback, each node has an
// address of its own, and the kernel ends every process with the test binary,
// however that ends. Elsewhere all nodes share 127.0.0.1, the protocol ports are
// guarded only by their demand for a certificate, and a test binary that crashes
// leaves its nodes running.
//
// After a failure the nodes' logs and configuration are kept, and the output
// says where.
package testcluster
