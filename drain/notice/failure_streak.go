package notice

import "time"

// A failureStreak turns the results of a repeated operation into transitions.
type failureStreak struct {
	about    Event // Operation, and Source or Machine
	failures int
}

// recordResult records a result, and emits an event if it differs from the last.
func (h *Handler) recordResult(s *failureStreak, err error) {
	event := s.about
	switch {
	case err != nil && s.failures == 0:
		event.Kind, event.Err = EventFailed, err
		h.emit(event)
	case err == nil && s.failures > 0:
		event.Kind = EventRecovered
		h.emit(event)
	}
	s.failures++
	if err == nil {
		s.failures = 0
	}
}

// pause is how long to wait before the next attempt: 1 s, doubling up to 8 s,
// which leaves several attempts within the shortest hook or lease.
func (s *failureStreak) pause() time.Duration {
	return time.Second << min(max(s.failures-1, 0), 3)
}
