// Package nifitest simulates an Apache NiFi cluster, for testing code that uses
// package nifi. It needs no Java, and is as awkward as the real one.
package nifitest
