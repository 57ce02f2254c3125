package controller

import (
	"testing"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/scale"
)

func TestAStrandedVolumeIsReportedAndRescuedOnRequest(t *testing.T) {
	f, sim := simulate(t)
	f.create(3)
	sim.Node("nifi-2").Enqueue(900)
	f.stopOperator()
	f.deleteByForce("nifi-2")
	f.await("the node to die", func() bool { return !sim.Node("nifi-2").Status().Running })
	f.scale(2)
	f.startOperator()

	f.awaitReason(v1alpha1.Scaled, "Done")
	if stranded := f.cluster().Status.Stranded; len(stranded) != 1 || stranded[0].Name != "nifi-2" || stranded[0].Phase != scale.PhaseStranded {
		t.Errorf("stranded = %+v, want nifi-2", stranded)
	}
	f.awaitOneWarning("NodeStranded", "nifi-2")

	f.patchSpec(`{"rescue":true}`)
	f.await("the volume to go", func() bool { return len(f.names("PersistentVolumeClaim")) == 2 })
	f.await("nothing to be stranded", func() bool { return len(f.cluster().Status.Stranded) == 0 })
	if ledger := sim.Ledger(); ledger.Held["nifi-0"]+ledger.Held["nifi-1"] != 900 {
		t.Errorf("the nodes that stay do not hold the 900 FlowFiles: %+v", ledger)
	}
}
