# At least one object of each built-in kind, and one for each state that decides what may change.
# A status is written through its subresource, and an object with a deletionTimestamp is deleted once it is stored.
# The test tries every field of each struct that an object has, so a struct that is frozen in part belongs here.
- {apiVersion: v1, kind: Node, metadata: {name: new}, spec: {}}
- apiVersion: v1
  kind: Node
  metadata: {name: worker, labels: {kubernetes.io/os: linux}}
  spec: {podCIDR: 10.1.0.0/24, providerID: a, taints: [{key: a, effect: NoSchedule}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: plain}
  spec: &pod
    initContainers: [{name: init, image: app}]
    containers: [{name: app, image: app, resources: {limits: {memory: 1Gi}}}]
    activeDeadlineSeconds: 100
    nodeSelector: {disk: ssd}
    tolerations: &tolerations [{key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 10}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
- {apiVersion: v1, kind: Pod, metadata: {name: gated}, spec: {<<: *pod, schedulingGates: [{name: wait}]}}
- apiVersion: v1
  kind: Pod
  metadata: {name: gated-bare}
  spec: {containers: &containers [{name: app, image: app}], tolerations: *tolerations, schedulingGates: [{name: wait}]}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mirror
    ownerReferences: [{apiVersion: v1, kind: Node, name: worker, controller: true}]
    annotations: {kubernetes.io/config.mirror: hash, container.apparmor.security.beta.kubernetes.io/app: unconfined}
  spec: {containers: *containers, tolerations: *tolerations, nodeName: worker}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {a: b}, binaryData: {c: ZA==}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: immutable}, data: {a: b}, binaryData: {c: ZA==}, immutable: true}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: deleted, finalizers: [example.com/a], deletionTimestamp: now}}
- {apiVersion: v1, kind: Secret, metadata: {name: plain}, data: {a: ZA==}}
- {apiVersion: v1, kind: Secret, metadata: {name: immutable}, data: {a: ZA==}, immutable: true}
- apiVersion: v1
  kind: Secret
  metadata: {name: token, annotations: {kubernetes.io/service-account.name: a}}
  type: kubernetes.io/service-account-token
- {apiVersion: v1, kind: Service, metadata: {name: plain}, spec: {ports: &ports [{name: web, port: 80}]}}
- {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, ports: *ports, selector: {a: b}}}
- {apiVersion: v1, kind: Service, metadata: {name: external}, spec: {type: ExternalName, externalName: example.com, ports: *ports}}
- apiVersion: v1
  kind: Service
  metadata: {name: balanced}
  spec: {type: LoadBalancer, loadBalancerClass: example.com/a, externalTrafficPolicy: Local, ports: *ports}
- {apiVersion: v1, kind: Service, metadata: {name: no-class}, spec: {type: LoadBalancer, ports: *ports}}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast}
  provisioner: a
  parameters: {a: b}
  allowVolumeExpansion: true
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: pending}
  spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: bound}
  spec: {<<: *claim, storageClassName: fast, volumeName: a, volumeAttributesClassName: a}
  status: {phase: Bound, capacity: {storage: 1Gi}, currentVolumeAttributesClassName: a}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: old, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
  spec: *claim
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: csi}
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a, volumeHandle: a}, volumeAttributesClassName: a}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: local}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    local: {path: /a}
    claimRef: {name: a, namespace: a}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
- {apiVersion: v1, kind: Namespace, metadata: {name: plain}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: plain}}
- {apiVersion: v1, kind: Endpoints, metadata: {name: plain}, subsets: [{addresses: [{ip: 10.1.0.1, nodeName: a}], ports: [{port: 80}]}]}
- {apiVersion: v1, kind: LimitRange, metadata: {name: plain, namespace: plain}, spec: {limits: [{type: Pod, max: {memory: 1Gi}}]}}
- apiVersion: v1
  kind: ResourceQuota
  metadata: {name: plain, namespace: plain}
  spec: {hard: {pods: 1}, scopes: [NotTerminating], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}
- {apiVersion: v1, kind: Event, metadata: {name: old-style}, involvedObject: &about {kind: Pod, name: a, namespace: default}, reason: A}
- apiVersion: v1
  kind: Event
  metadata: {name: new-style}
  involvedObject: *about
  eventTime: '2024-05-01T10:00:00.000000Z'
  reason: A
  action: A
  type: Normal
  reportingComponent: a
  reportingInstance: a
- apiVersion: events.k8s.io/v1
  kind: Event
  metadata: {name: plain}
  regarding: *about
  eventTime: '2024-05-01T10:00:00.000000Z'
  reason: A
  action: A
  type: Normal
  reportingController: a
  reportingInstance: a
  series: {count: 2, lastObservedTime: '2024-05-01T10:00:00.000000Z'}
- apiVersion: v1
  kind: PodTemplate
  metadata: {name: plain}
  template: &template {metadata: {labels: {a: b, c: d}}, spec: {containers: *containers}}
- {apiVersion: v1, kind: ReplicationController, metadata: {name: plain}, spec: {selector: {a: b}, template: *template}}

- {apiVersion: apps/v1, kind: Deployment, metadata: {name: plain}, spec: &workload {selector: {matchLabels: {a: b}}, template: *template}}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: plain}, spec: *workload}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: plain}, spec: *workload}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: plain}
  spec: {<<: *workload, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}
- {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: plain}, revision: 1, data: {a: b}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: plain}
  spec: {template: &once {spec: {containers: *containers, restartPolicy: Never}}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: indexed}
  spec: {template: *once, completionMode: Indexed, completions: 2, parallelism: 3, backoffLimitPerIndex: 1}
- {apiVersion: batch/v1, kind: Job, metadata: {name: suspended}, spec: {suspend: true, template: {spec: {<<: *pod, restartPolicy: Never}}}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: paused}
  spec: {suspend: true, template: *once}
  status: {startTime: '2024-05-01T10:00:00Z'}
- {apiVersion: batch/v1, kind: CronJob, metadata: {name: plain}, spec: {schedule: '@daily', jobTemplate: {spec: {template: *once}}}}
- apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {name: first}
  spec: &scaler {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: second}, spec: *scaler}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: plain}, spec: {minAvailable: 1, selector: {matchLabels: {a: b}}}}

- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: plain}
  rules: &rules [{apiGroups: [a], resources: [a], verbs: [get]}]
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: plain}, rules: *rules}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: plain}, roleRef: &role {kind: ClusterRole, name: plain}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: plain}, roleRef: *role}

- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: plain}
  spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: plain}, spec: {controller: example.com/a}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: plain}, spec: {podSelector: {}}}
# With a second IPv4 range, a dry run would take a Service's address from either.
- {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: plain}, spec: {cidrs: ['fd01::/112']}}
- {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 10.201.0.1}, spec: {parentRef: {resource: services, name: a}}}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: plain}, addressType: IPv4, endpoints: [{addresses: [10.1.0.1]}]}

- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: plain}
  spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}
- {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: plain}, driverName: a, parameters: {a: b}}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: plain}, spec: {}}
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: worker}
  spec: {drivers: [{name: a, nodeID: a, topologyKeys: [a], allocatable: {count: 2}}]}
- apiVersion: storage.k8s.io/v1
  kind: CSIStorageCapacity
  metadata: {name: plain}
  storageClassName: a
  nodeTopology: {matchLabels: {a: b}}

- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: plain}
  spec: &devices {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: plain}, spec: {spec: *devices}}
- {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: plain}, spec: {}}
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: plain}
  spec: {driver: example.com, nodeName: worker, pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: a}]}

- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: plain}, value: 5}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: plain}, handler: a}
- {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: worker, namespace: kube-node-lease}, spec: {holderIdentity: a}}
- apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  metadata: {name: plain}
  spec: {signerName: example.com/a, usages: [client auth], request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBRjE1T1B3aURGeVM2bFVnZC84RAo2ZFBJRGtqcXNSSFlZR3UvUExST1pPblhvQUF3QlFZREsyVndBMEVBTER3aXRNNkEzdWdqMCswYk9PbHhqcndGClFENnJ0ZW5HV3h0RXVkNmcvTC9KWjlWZWpnb0NIS1BOY2taWktGTWZLdmJNbmFJSU00STFyZEw0TW1ZUUFBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==}
- apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: {name: plain}
  spec: {priorityLevelConfiguration: {name: catch-all}}
- apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: plain}
  spec: {type: Limited, limited: {limitResponse: {type: Reject}}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.local.example.com}
  spec: {group: local.example.com, version: v1, groupPriorityMinimum: 5, versionPriority: 5}
