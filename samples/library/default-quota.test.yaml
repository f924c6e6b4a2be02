tests:
  - name: a labelled Namespace gets the quota
    object: {apiVersion: v1, kind: Namespace, metadata: {name: store, labels: {example.com/default-quota: 'true'}}}
    expect:
      generated:
        - apiVersion: v1
          kind: ResourceQuota
          metadata: {name: default-quota, namespace: store}
          spec: {hard: {requests.cpu: '8', requests.memory: 16Gi, pods: '50'}}
  - name: another Namespace does not
    object: {apiVersion: v1, kind: Namespace, metadata: {name: store}}
