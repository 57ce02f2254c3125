// Package doctor finds out why a client cannot do its work on a NiFi, and says
// how to fix that. Call [Examine] when a program starts, or when someone asks
// for help. It only reads, and tries everything once.
//
// It checks in this order, and leaves out what an earlier failure makes pointless:
//
//	For each URL    its name resolves, its port answers, TLS succeeds, and
//	                a connected node of the same cluster serves the API there
//	Once            whom NiFi takes the client for, and NiFi's version
//	For each [Job]  the permissions that it needs
//	For each node   that it can be reached at the address that it advertises
package doctor
