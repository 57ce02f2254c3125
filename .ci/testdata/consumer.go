// This program stands for someone else's, built outside the checkout.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nifikit/nifikit/authorizer"
	_ "github.com/nifikit/nifikit/drain/aws"
	_ "github.com/nifikit/nifikit/scale"
)

func main() {
	data, err := os.ReadFile("access.yaml")
	if err != nil {
		log.Fatal(err)
	}
	spec, err := authorizer.ParseSpec(data)
	if err != nil {
		log.Fatal(err)
	}
	store, err := authorizer.OpenFiles("users.xml", "authorizations.xml")
	if err != nil {
		log.Fatal(err)
	}
	result, err := authorizer.Reconcile(context.Background(), store, spec, authorizer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
}
