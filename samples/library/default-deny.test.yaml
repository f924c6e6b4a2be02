tests:
  - name: a labelled Namespace gets the policy
    object: {apiVersion: v1, kind: Namespace, metadata: {name: store, labels: {example.com/default-deny: 'true'}}}
    expect:
      generated:
        - apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata: {name: default-deny, namespace: store}
          spec:
            podSelector: {}
            policyTypes: [Ingress, Egress]
            egress:
              - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
                ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
  - name: another Namespace does not
    object: {apiVersion: v1, kind: Namespace, metadata: {name: store}}
