package notice_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// preemption is a source whose machine has been preempted. A real one would ask
// its platform on each poll.
type preemption struct{}

func (preemption) Name() string { return "preemption" }

func (preemption) Poll(context.Context) ([]notice.Message, error) {
	preempted := notice.Notice{Kind: notice.KindTermination, Machine: "vm-7", ID: "preempted"}
	return []notice.Message{{Notices: []notice.Notice{preempted}}}, nil
}

func Example() {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	cluster.Node("nifi-2").Enqueue(500)
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}

	locate := func(context.Context, string) (notice.Machine, error) {
		return notice.Machine{Ours: true, Names: []string{"nifi-2"}}, nil
	}
	ctx, stop := context.WithCancel(context.Background())
	handler, err := notice.NewHandler(client, []notice.Source{preemption{}}, locate, notice.Options{
		OnEvent: func(e notice.Event) {
			switch e.Kind {
			case notice.EventNoticed:
				fmt.Println(e.Notice.Kind, "of", e.Machine)
			case notice.EventFinished:
				fmt.Println(e.Machine, "is", e.Outcome)
				stop()
			}
		},
	})
	if err == nil {
		err = handler.Run(ctx)
	}
	fmt.Println("FlowFiles left:", cluster.Node("nifi-2").Status().FlowFiles, "error:", err)
	// Output:
	// termination of vm-7
	// vm-7 is drained
	// FlowFiles left: 0 error: <nil>
}
