package scale

import (
	"context"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// admitTimeout bounds one admission, and how long a step begins new ones.
const admitTimeout = 30 * time.Second

// grow starts the wanted instances that do not run, and any that is rescued.
// All are admitted first, because NiFi refuses such writes while a node is connecting.
func (r *round) grow(ctx context.Context) {
	began := time.Now()
	var admitted []*task
	for _, t := range withAction(r.tasks, start) {
		switch {
		case !r.survey.needsAdmission(t.node):
			admitted = append(admitted, t)
		case time.Since(began) >= admitTimeout:
			t.decision = enter(PhaseStarting, "waiting to be admitted")
		case r.try(ctx, t, "admit", ReasonNotAdmitted, func() error { return r.admit(ctx, t) }):
			t.admitted = true
			admitted = append(admitted, t)
		}
	}
	for _, t := range admitted {
		if r.try(ctx, t, "start", ReasonRequestFailed, func() error { return r.startInstance(ctx, t) }) {
			t.starts++
			t.started, t.outside = time.Now(), time.Now()
			if !t.wanted {
				t.rescues, t.rescued, t.rescueStarting = t.rescues+1, t.started, true
			}
		}
	}
}

func (r *round) admit(ctx context.Context, t *task) error {
	if err := text.CheckName(t.Identity); err != nil {
		return fmt.Errorf("%w: its Identity: %w", nifi.ErrInvalid, err)
	}
	ctx, cancel := context.WithTimeout(ctx, admitTimeout)
	defer cancel()
	return r.admitIdentity(ctx, t)
}
