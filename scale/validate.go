package scale

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

// checkWanted refuses a list that could only come from a mistake.
func checkWanted(wanted []Instance) error {
	if len(wanted) == 0 {
		return errors.New("it is empty, and the last node has nowhere to put its data")
	}
	return checkInstances(wanted, func(Instance) bool { return true })
}

// checkListed refuses a provider's list in which a member could belong to the
// wrong instance. A platform may reuse the address of one that has ended.
func checkListed(listed []Instance) error { return checkInstances(listed, Instance.running) }

func checkInstances(instances []Instance, ownsAddress func(Instance) bool) error {
	names := make(map[string]bool, len(instances))
	owners := make(map[string]string, len(instances))
	for _, instance := range instances {
		if err := checkInstance(instance); err != nil {
			return err
		}
		if names[instance.Name] {
			return fmt.Errorf("it names %q twice", instance.Name)
		}
		names[instance.Name] = true
		if instance.Address == "" || !ownsAddress(instance) {
			continue
		}
		if owner, taken := owners[addressKey(instance.Address)]; taken {
			return fmt.Errorf("%q and %q both have the address %q", owner, instance.Name, instance.Address)
		}
		owners[addressKey(instance.Address)] = instance.Name
	}
	return nil
}

func checkInstance(instance Instance) error {
	if err := text.CheckName(instance.Name); err != nil {
		return err
	}
	if instance.Address == "" {
		return nil
	}
	host, port, err := net.SplitHostPort(instance.Address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil || host == "" || strings.ContainsAny(host, " \t\r\n/@") {
		return fmt.Errorf("the address %q of %q is not host:port", instance.Address, instance.Name)
	}
	return nil
}

// addressKey makes addresses comparable: host names match in any case.
func addressKey(address string) string { return strings.ToLower(address) }
