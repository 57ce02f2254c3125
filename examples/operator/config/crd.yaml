apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nificlusters.nifikit.example.com
spec:
  group: nifikit.example.com
  scope: Namespaced
  names: {kind: NiFiCluster, listKind: NiFiClusterList, plural: nificlusters, singular: nificluster}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - {name: Wanted, type: integer, jsonPath: .spec.replicas}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Scaling, type: string, jsonPath: '.status.conditions[?(@.type=="Scaled")].reason'}
        - {name: Access, type: string, jsonPath: '.status.conditions[?(@.type=="AccessSynced")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A NiFi cluster whose nodes are the pods NAME-0, NAME-1 and so on.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,57}[a-z0-9])?$')
              message: the name becomes part of host names, so it must start with a letter, hold no dot and have at most 59 characters
          properties:
            apiVersion: &string {type: string}
            kind: *string
            metadata: {type: object}
            spec:
              type: object
              required: [replicas, access, clientSecret, nodeIdentity, storage, template]
              properties:
                replicas:
                  description: The number of nodes. The last node has nowhere to send its data, so there is no zero.
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 1000
                autoscale:
                  description: Has the operator change replicas with the load, within these bounds. Use no other autoscaler beside it.
                  type: object
                  required: [min, max]
                  x-kubernetes-validations:
                    - {rule: self.min <= self.max, message: max must not be below min}
                  properties:
                    min: &nodeCount {type: integer, format: int32, minimum: 1, maximum: 1000}
                    max: *nodeCount
                rebalance:
                  description: The queues that are dealt out again after growth. Their FlowFiles lose their order.
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.connections) || has(self.paths)
                      message: name the connections or the paths of process groups whose FlowFiles may move
                  properties:
                    connections: {type: array, minItems: 1, items: {type: string, minLength: 1}}
                    paths: {type: array, minItems: 1, items: {type: array, items: *string}}
                rescue:
                  description: Starts the pod of each stranded volume again, to drain it. Its flow runs meanwhile.
                  type: boolean
                drainOnDisruption:
                  description: Drains and replaces a node before an eviction or the end of its machine. For pods whose data does not follow them.
                  type: object
                  properties:
                    maxConcurrent: {type: integer, format: int32, minimum: 1, default: 1}
                clientSecret:
                  description: The Secret with the operator's tls.crt, tls.key and ca.crt.
                  type: string
                  minLength: 1
                nodeIdentity:
                  description: The name under which NiFi knows a node's certificate. "{pod}" stands for the name of the pod.
                  type: string
                  minLength: 1
                storage:
                  description: Each new node's volume.
                  type: object
                  required: [size]
                  properties:
                    size:
                      x-kubernetes-int-or-string: true
                      pattern: '^[0-9]+(\.[0-9]+)?([KMGTPE]i|[kmMGTPE])?$'
                    className: *string
                template:
                  description: A pod template. The operator adds the volumes data, access and snapshot.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                access:
                  description: Who may do what, as an authorizer.Spec. It must make the operator an administrator.
                  type: object
                  properties:
                    version: {type: integer, enum: [0, 1]}
                    users:
                      type: array
                      items:
                        type: object
                        required: [identity]
                        properties:
                          identity: *string
                          id: *string
                          renamedFrom: *string
                          external: &boolean {type: boolean}
                          roles: &strings {type: array, items: *string}
                          bindings: &bindings
                            type: array
                            items:
                              type: object
                              required: [role, path]
                              properties:
                                role: *string
                                path: *strings
                                id: *string
                                parameterContexts: *strings
                          grants: &grants
                            type: array
                            items:
                              type: object
                              required: [resource, action]
                              properties:
                                resource: *string
                                path: *strings
                                name: *string
                                action: &action {type: string, enum: [read, write]}
                          exactGrants: *boolean
                    groups:
                      type: array
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: *string
                          id: *string
                          renamedFrom: *string
                          external: *boolean
                          members: *strings
                          exactMembers: *boolean
                          roles: *strings
                          bindings: *bindings
                          grants: *grants
                          exactGrants: *boolean
                    exclusive: *grants
                    remove:
                      type: object
                      properties:
                        users: *strings
                        groups: *strings
                        members:
                          type: array
                          items:
                            type: object
                            required: [group, users]
                            properties:
                              group: *string
                              users: *strings
                        grants:
                          type: array
                          items:
                            type: object
                            required: [resource, action]
                            properties:
                              user: *string
                              group: *string
                              resource: *string
                              path: *strings
                              name: *string
                              action: *action
                        policies: *grants
                    roles:
                      type: array
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: *string
                          includes: *strings
                          grants: *grants
                          onParameterContexts: {type: array, items: *action}
                    owns:
                      type: object
                      properties:
                        users: *strings
                        groups: *strings
                        paths: {type: array, items: *strings}
                    expect:
                      type: array
                      items:
                        type: object
                        required: [resource, action]
                        properties:
                          resource: *string
                          path: *strings
                          name: *string
                          action: *action
                          can: &tenantNames
                            type: object
                            properties:
                              users: *strings
                              groups: *strings
                          cannot: *tenantNames
                          only: *tenantNames
            status:
              type: object
              properties:
                replicas: {description: The number of pods., type: integer, format: int32}
                readyReplicas: {description: The number of wanted nodes that are connected., type: integer, format: int32}
                selector: *string
                nodes:
                  description: The nodes that are wanted, and those that are still on their way out.
                  type: array
                  items: &node
                    type: object
                    required: [name, phase]
                    properties:
                      name: *string
                      member: *string
                      phase: *string
                      reason: *string
                      message: *string
                      flowFilesLeft: {type: integer, format: int64}
                keptVolumes:
                  description: The claims of nodes that left without proof that they were empty.
                  type: array
                  items: *string
                stranded:
                  description: The kept volumes that may hold data, with how far their rescue has come.
                  type: array
                  items: *node
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: *string
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: *string
                      message: *string
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
