//go:build realnifi && linux

package boot

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

const nifiHome = "/opt/nifi/nifi-current"

// baseImage has this machine's programs, in place of a distribution's.
func baseImage(t *testing.T, user int64) image {
	base := image{files: filepath.Join(t.TempDir(), "root"), user: user, workDir: "/", env: []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}}
	check(t, shell(t.Context(), `mkdir -p "$1"; cd "$1"; mkdir -p etc proc tmp; chmod 1777 tmp
		echo nifi:x:1000:1000::/tmp:/bin/sh >etc/passwd; echo hosts: files >etc/nsswitch.conf`, base.files))
	for _, pattern := range []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/java-*", "/etc/ssl"} {
		folders, err := filepath.Glob(pattern)
		check(t, err)
		for _, folder := range folders {
			base.mounts = append(base.mounts, mount{from: folder, to: folder})
		}
	}
	base.mounts = append(base.mounts, mount{"/dev", "/dev", true})
	return base
}

// nifiImage lays a release out as apache/nifi does, and adds what our Dockerfile adds.
func nifiImage(t *testing.T) image {
	release, java := testcluster.Installation(t)
	image, programs := baseImage(t, 1000), filepath.Join(t.TempDir(), "bin")
	check(t, os.CopyFS(programs, os.DirFS(testenv.Path("examples/kubernetes/bin"))))
	testenv.Build(t, "kubernetes", programs)
	check(t, shell(t.Context(), `mkdir -p "$1"; cd "$1"; cp -R "$2/bin" "$2/conf" .; mkdir docs nar_extensions python_extensions logs; chown -R 1000:1000 .`, image.files+nifiHome, release))
	image.workDir = nifiHome
	image.mounts = append(image.mounts, mount{from: programs, to: "/usr/local/bin"}, mount{from: java, to: "/opt/java"},
		mount{from: filepath.Join(release, "lib"), to: nifiHome + "/lib"})
	image.env = append(image.env, "NIFI_HOME="+nifiHome, "JAVA_HOME=/opt/java",
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto") // for a quick start
	return image
}

func operatorImage(t *testing.T) image {
	image := baseImage(t, 65532)
	testenv.Build(t, "operator", image.files)
	return image
}
