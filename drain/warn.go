package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

// maxNamedMerges is how many processors a warning names.
const maxNamedMerges = 3

// warnOfMerges notes what an offload will do to the merges for which the node
// holds data. A failure to find out is no reason to leave that data there.
func (r *round) warnOfMerges(ctx context.Context, s situation) {
	if s.givesNoCount() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probe.Timeout)
	defer cancel()
	merges, err := r.client.PendingMerges(ctx, s.member)
	warning := mergeWarning(merges)
	if err != nil {
		warning = fmt.Sprintf("could not check whether the offload parts fragments that wait for a merge: %v", err)
	}
	r.memory.update(s.request.Target, func(r *record, _ time.Time) {
		if r.warning == "" { // the first offload moves the most
			r.warning = warning
		}
	})
}

func mergeWarning(merges []nifi.PendingMerge) string {
	var named, sentences []string
	var hidden int64
	for _, merge := range merges {
		if merge.Type == "" {
			hidden += merge.FlowFiles
			continue
		}
		named = append(named, fmt.Sprintf("%d FlowFiles wait for %s %q (%s)", merge.FlowFiles, merge.Type, merge.Name, merge.ID))
	}
	if more := len(named) - maxNamedMerges; more > 0 {
		named = append(named[:maxNamedMerges], fmt.Sprintf("others wait for %d more such processors", more))
	}
	if len(named) > 0 {
		sentences = append(sentences, strings.Join(named, ", ")+": an offload deals them out one by one, so fragments that belong together "+
			"are parted and may go to failure; to avoid that, let the node work off its queues first, with the merge running")
	}
	if hidden > 0 {
		sentences = append(sentences, fmt.Sprintf("%d FlowFiles wait for processors that the caller may not read: "+
			"if one is a merge, an offload parts its fragments", hidden))
	}
	return joinWarnings(sentences...)
}

func joinWarnings(warnings ...string) string {
	return strings.Join(slices.DeleteFunc(warnings, func(w string) bool { return w == "" }), "; ")
}
