package notice

import (
	"maps"
	"time"
)

// Stats is a snapshot for metrics and health checks. It names no machine and
// no node, so that its size does not grow as they come and go.
type Stats struct {
	// LastPoll holds the end of each source's last good poll, by name. It is
	// zero for a source that has had none.
	LastPoll map[string]time.Time `json:"lastPoll"`
	// Machines counts the machines being worked on.
	Machines int `json:"machines"`
	// Overdue counts those among them whose time is up.
	Overdue int `json:"overdue"`
	// Remembered counts the finished machines that are still known.
	Remembered int `json:"remembered"`
	// Messages counts the messages that await their acknowledgement.
	Messages int `json:"messages"`
	// OldestMessage is when the oldest of them was sent.
	OldestMessage time.Time `json:"oldestMessage,omitzero"`
	// Outcomes counts the events of kind EventFinished so far.
	Outcomes map[Outcome]int64 `json:"outcomes"`
}

// Stats may be called at any time and from any goroutine, OnEvent included.
func (h *Handler) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	stats := Stats{
		LastPoll:   maps.Clone(h.lastPoll),
		Machines:   len(h.open),
		Remembered: h.finished.len(),
		Messages:   len(h.deliveries),
		Outcomes:   maps.Clone(h.outcomes),
	}
	for _, r := range h.open {
		if r.work != nil && r.work.overdue {
			stats.Overdue++
		}
	}
	for _, d := range h.deliveries {
		stats.OldestMessage = earliest(stats.OldestMessage, d.sent)
	}
	return stats
}
