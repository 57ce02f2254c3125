package drain

import "sync/atomic"

// A disconnectLock lets concurrent steps disconnect one node at a time, each on a
// node list that shows every earlier disconnect. NiFi's own check for the last
// node is not atomic. The count is odd while a step holds the lock.
type disconnectLock struct{ count atomic.Uint64 }

// version must be read before the node list is.
func (l *disconnectLock) version() uint64 { return l.count.Load() }

// tryLock succeeds if no step has held the lock since version was read.
func (l *disconnectLock) tryLock(version uint64) bool {
	return version%2 == 0 && l.count.CompareAndSwap(version, version+1)
}

func (l *disconnectLock) unlock() { l.count.Add(1) }
