# The profiles, and what each keeps in a namespace that is labelled example.com/profile=NAME.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: namespace-profiles, namespace: kubemod-system}
spec:
  type: Generate
  params:
    # The addresses of the cluster's Pods, Services and nodes. All others are outside.
    clusterRanges: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16]
    profiles:
      standard:
        podSecurity: {level: baseline, version: latest}
        quota: {requests.cpu: "8", requests.memory: 16Gi}
        pods:
          defaults:
            nodeSelector: {example.com/pool: general}
      batch:
        podSecurity: {level: restricted, version: v1.34}
        pods:
          defaults:
            priorityClassName: batch-low
            affinity:
              nodeAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - {weight: 100, preference: {matchExpressions: [{key: example.com/spot, operator: Exists}]}}
          overrides:
            nodeSelector: {example.com/pool: batch}
          allowedPriorityClasses: [batch-low, batch-high]
      system:
        podSecurity: {level: privileged, version: latest}
  match:
    - {select: '$.kind', matchValue: Namespace}
    - {select: 'isDefined($.syntheticRefs.params.profiles[$.metadata.labels["example.com/profile"]])'}
  generate:
    - object: |
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        metadata: {name: profile}
        spec:
          podSelector: {}
          policyTypes: [Ingress, Egress]
          ingress: [{}]
          egress:
            - to:
                - ipBlock: {cidr: 0.0.0.0/0, except: {{ toJson .Target.syntheticRefs.params.clusterRanges }}}
                - ipBlock: {cidr: "2000::/3"}
                - podSelector: {}
            - to:
                - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
                  podSelector: {matchLabels: {k8s-app: kube-dns}}
              ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
    - match: [{select: 'isNotEmpty($.syntheticRefs.params.profiles[$.metadata.labels["example.com/profile"]].quota)'}]
      object: |
        {{- $profile := index .Target.syntheticRefs.params.profiles (index .Target.metadata.labels "example.com/profile") }}
        apiVersion: v1
        kind: ResourceQuota
        metadata: {name: profile}
        spec: {hard: {{ toJson $profile.quota }}}
    - match: [{select: 'isNotEmpty($.syntheticRefs.params.profiles[$.metadata.labels["example.com/profile"]].podSecurity)'}]
      object: |
        {{- $security := (index .Target.syntheticRefs.params.profiles (index .Target.metadata.labels "example.com/profile")).podSecurity }}
        apiVersion: v1
        kind: Namespace
        metadata:
          name: {{ .Target.metadata.name }}
          labels:
            pod-security.kubernetes.io/enforce: {{ $security.level }}
            pod-security.kubernetes.io/enforce-version: {{ $security.version | default "latest" }}
            {{- if ne $security.level "privileged" }}
            pod-security.kubernetes.io/warn: {{ $security.level }}
            pod-security.kubernetes.io/warn-version: {{ $security.version | default "latest" }}
            {{- end }}
