package testcluster

import (
	"bytes"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/magiconair/properties"
)

//go:embed conf/*.tmpl
var confTemplates embed.FS

// seed is the initial identities in authorizers.xml.
type seed struct {
	Admin        string
	Users, Nodes []string
}

// settings fill in the templates.
type settings struct {
	Host                                   string
	APIPort, ProtocolPort, LoadBalancePort int
	Clustered, Login                       bool
	Password, ZooKeeper                    string
	LoginUser, LoginHash                   string
	Seed                                   seed
	Directory                              *Directory
}

// writeHome lays out a node's folder as a release's, but for a link to its lib.
func (n *Node) writeHome(s seed) error {
	c := n.cluster
	conf, err := renderConf(settings{
		Host: n.Host, APIPort: n.port(apiPorts), ProtocolPort: n.port(protocolPorts), LoadBalancePort: n.port(loadBalancePorts),
		Clustered: !c.opts.Standalone, Login: !c.opts.NoLogin, Password: c.StorePassword, ZooKeeper: zooKeeperAddress,
		LoginUser: LoginUser, LoginHash: loginHash, Seed: s, Directory: c.opts.Directory,
	})
	if err != nil {
		return err
	}
	shipped, err := os.ReadFile(filepath.Join(c.bench.dist.home, "conf", "nifi.properties"))
	if err != nil {
		return err
	}
	if conf["nifi.properties"], err = mergeProperties(shipped, conf["nifi.properties"], c.opts.Properties); err != nil {
		return err
	}
	for name, source := range map[string]string{"keystore.p12": n.Credential.KeyStoreFile, "truststore.p12": c.TrustStoreFile} {
		if conf[name], err = os.ReadFile(source); err != nil {
			return err
		}
	}
	if err := writeFiles(filepath.Join(n.Home, "conf"), conf); err != nil {
		return err
	}
	for _, dir := range []string{"logs", "tmp", "extensions", "docs/html"} {
		if err := os.MkdirAll(filepath.Join(n.Home, dir), 0o700); err != nil {
			return err
		}
	}
	return os.Symlink(filepath.Join(c.bench.dist.home, "lib"), filepath.Join(n.Home, "lib"))
}

// renderConf returns the files of a conf folder, by name.
func renderConf(s settings) (map[string][]byte, error) {
	templates, err := template.ParseFS(confTemplates, "conf/*.tmpl")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, t := range templates.Templates() {
		var content bytes.Buffer
		if err := t.Execute(&content, s); err != nil {
			return nil, err
		}
		files[strings.TrimSuffix(t.Name(), ".tmpl")] = content.Bytes()
	}
	return files, nil
}

// mergeProperties lays ours over what a release ships, and overrides over both.
func mergeProperties(shipped, ours []byte, overrides map[string]string) ([]byte, error) {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	merged, err := loader.LoadBytes(slices.Concat(shipped, []byte("\n"), ours))
	if err != nil {
		return nil, fmt.Errorf("read nifi.properties: %w", err)
	}
	merged.DisableExpansion, merged.WriteSeparator = true, "="
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		if _, _, err := merged.Set(key, overrides[key]); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	_, err = merged.Write(&out, properties.ISO_8859_1)
	return out.Bytes(), err
}

// writeFiles makes dir and writes files into it, by name.
func writeFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
