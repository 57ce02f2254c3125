package notice

import (
	"container/list"
	"time"
)

const (
	// retention is how long something finished is remembered after its last mention.
	retention = time.Hour
	// maxRemembered bounds each list of recent values, whatever a source delivers.
	maxRemembered = 10_000
	// maxNotices bounds the notices that are kept with a finished machine.
	maxNotices = 100
)

// recent remembers values until they expire or, when it is full, until they
// are the longest unused. The zero value is ready for use.
type recent[V any] struct {
	byKey map[string]*list.Element
	order list.List
}

type entry[V any] struct {
	key     string
	value   V
	expires time.Time
}

func (r *recent[V]) len() int { return r.order.Len() }

func (r *recent[V]) put(key string, value V, expires time.Time) {
	if r.byKey == nil {
		r.byKey = map[string]*list.Element{}
	}
	r.take(key)
	r.byKey[key] = r.order.PushBack(entry[V]{key, value, expires})
	if r.len() > maxRemembered {
		r.take(r.at(r.order.Front()).key)
	}
}

// take removes a value and returns it.
func (r *recent[V]) take(key string) (value V, ok bool) {
	element, ok := r.byKey[key]
	if ok {
		value = r.at(element).value
		r.order.Remove(element)
		delete(r.byKey, key)
	}
	return value, ok
}

func (r *recent[V]) expire(now time.Time) {
	for key, element := range r.byKey {
		if now.After(r.at(element).expires) {
			r.take(key)
		}
	}
}

func (*recent[V]) at(element *list.Element) entry[V] {
	m, _ := element.Value.(entry[V])
	return m
}
