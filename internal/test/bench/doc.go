// Package bench holds the benchmarks, each beside its baseline. Those that need
// a real NiFi sit behind the build tag realnifi. See the README beside this file.
package bench
