package testcluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const zooKeeperAddress = "127.0.0.1:18100"

const zooKeeperConfig = `clientPortAddress=127.0.0.1
clientPort=18100
dataDir=./data
tickTime=1000
maxClientCnxns=0
maxSessionTimeout=60000
admin.enableServer=false
forceSync=no
preAllocSize=1024
`

func zooKeeperClasspath() (string, error) {
	if classpath := os.Getenv("ZOOKEEPER_CLASSPATH"); classpath != "" {
		return classpath, nil
	}
	var jars []string
	for _, name := range []string{"zookeeper", "zookeeper-jute", "metrics-core", "snappy-java", "slf4j-api", "slf4j-simple", "commons-io"} {
		jar := "/usr/share/java/" + name + ".jar"
		if _, err := os.Stat(jar); err != nil {
			return "", fmt.Errorf("%w: install libzookeeper-java, libdropwizard-metrics-java and libsnappy-java, or set ZOOKEEPER_CLASSPATH", err)
		}
		jars = append(jars, jar)
	}
	return strings.Join(jars, string(filepath.ListSeparator)), nil
}

func (c *Cluster) zooKeeperHome() string { return filepath.Join(c.dir, "zookeeper") }

// startZooKeeper does not wait: it is ready long before a node needs it.
func (c *Cluster) startZooKeeper() (*process, error) {
	classpath, err := zooKeeperClasspath()
	if err != nil {
		return nil, err
	}
	home := c.zooKeeperHome()
	if err := writeFiles(home, map[string][]byte{"zoo.cfg": []byte(zooKeeperConfig)}); err != nil {
		return nil, err
	}
	return c.startJava(home, "-Xmx256m", "-cp", classpath, "org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg")
}

// zooKeeperFailure returns why ZooKeeper has ended, or nil if it has not.
func (c *Cluster) zooKeeperFailure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zooKeeper == nil || c.zooKeeper.running() {
		return nil
	}
	return fmt.Errorf("ZooKeeper has ended:\n%s", tail(readLogs(c.zooKeeperHome())))
}
