package contract

// buildFlow performs the actions that add to the flow.
func (s *simulatedStage) buildFlow(a action) (id string) {
	var err error
	switch a[0] {
	case "canvas":
		id, err = s.cluster.AddProcessGroup(s.found.RootID, a[1])
		s.canvas = id
	case "stateless":
		id, err = s.cluster.AddStatelessGroup(s.canvas, a[1])
	case "port":
		id, err = s.cluster.AddRemoteInputPort(s.canvas, a[1])
	case "place":
		id, err = s.cluster.AddComponent(s.canvas, a[1], a[2])
	case "merge":
		s.perform(action{"queue"})
		id = s.cluster.SetConsumer("MergeContent")
	case "pipelines":
		s.addPipelines()
	case "connection":
		id = s.addConnection()
	case "connection source":
		id = s.connection.SourceID()
	case "connector":
		id = s.addConnector()
	case "component":
		if id, err = s.cluster.AddComponent("", a[1], a[2]); err == nil && len(a) > 3 {
			err = s.cluster.InheritParameters(id, a[3])
		}
	default:
		s.t.Fatalf("unknown action %q", a)
	}
	s.must(err)
	return id
}

func (s *simulatedStage) addConnector() string {
	s.must(s.cluster.Node(s.cluster.Nodes()[0].Name).EnqueueConnector("GhostConnector", 0))
	client, err := s.cluster.Client()
	s.must(err)
	listed, err := client.Connectors(s.t.Context())
	s.must(err)
	return listed[0].ID
}
