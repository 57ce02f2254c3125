package notice

import (
	"strconv"
	"testing"
	"time"
)

func TestRecentDropsTheLongestUnusedAndTheExpired(t *testing.T) {
	var r recent[int]
	now := time.Now()
	for i := range 3 * maxRemembered {
		r.put(strconv.Itoa(i), i, now)
		r.put("busy", -1, now.Add(time.Hour))
	}
	if r.len() != maxRemembered || len(r.byKey) != maxRemembered {
		t.Errorf("holds %d values under %d keys, want %d", r.len(), len(r.byKey), maxRemembered)
	}
	if _, ok := r.take("0"); ok {
		t.Error("the oldest value is still there")
	}
	r.expire(now.Add(time.Second))
	if value, ok := r.take("busy"); !ok || value != -1 || r.len() != 0 {
		t.Errorf("after expiry: busy = %d, %t, with %d others", value, ok, r.len())
	}
}
