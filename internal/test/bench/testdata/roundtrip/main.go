// Roundtrip is the baseline of BenchmarkFiles. It only unmarshals the users.xml
// that it is given, and marshals it back.
package main

import (
	"encoding/xml"
	"log"
	"os"
)

type tenants struct {
	Groups []struct {
		ID    string `xml:"identifier,attr"`
		Name  string `xml:"name,attr"`
		Users []struct {
			ID string `xml:"identifier,attr"`
		} `xml:"user"`
	} `xml:"groups>group"`
	Users []struct {
		ID       string `xml:"identifier,attr"`
		Identity string `xml:"identity,attr"`
	} `xml:"users>user"`
}

func main() {
	var content tenants
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = xml.Unmarshal(data, &content)
	}
	if err == nil {
		data, err = xml.MarshalIndent(&content, "", "    ")
	}
	if err == nil {
		err = os.WriteFile(os.Args[1], data, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}
