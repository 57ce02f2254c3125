// Package livestore reads and writes the access of a running NiFi over REST.
//
// A view starts empty and reads only what a decision asks about (read.go).
// NiFi has no list of policies, but lists each tenant with those that it holds.
// From that, state.go works out what is proven about a policy without reading
// it, which is why a run with nothing to do needs few requests. Each step of a
// plan is one write (write.go).
package livestore
