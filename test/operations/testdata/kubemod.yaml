# An installation in the shape of KubeMod's. The test fills in $URL and $CA.
apiVersion: v1
kind: Namespace
metadata: {name: kubemod-system, labels: {admission.kubemod.io/ignore: "true"}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: modrules.api.kubemod.io}
spec:
  group: api.kubemod.io
  names: {kind: ModRule, listKind: ModRuleList, plural: modrules, singular: modrule}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kubemod-operator, namespace: kubemod-system}
spec:
  selector: {matchLabels: {app: kubemod}}
  template:
    metadata: {labels: {app: kubemod}}
    spec: {containers: [{name: operator, image: registry.example.com/kubemod}]}
---
apiVersion: v1
kind: Service
metadata: {name: kubemod-webhook-service, namespace: kubemod-system}
spec: {selector: {app: kubemod}, ports: [{port: 443}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: kubemod-certificate, namespace: kubemod-system}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: issue, image: registry.example.com/kubemod}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: kubemod-certificate, namespace: kubemod-system}
spec:
  schedule: "@monthly"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: issue, image: registry.example.com/kubemod}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: kubemod-mutating-webhook-configuration}
webhooks:
  - name: objects.kubemod.io
    clientConfig: {url: $URL, caBundle: $CA}
    admissionReviewVersions: [v1beta1]
    sideEffects: None
    failurePolicy: Ignore
    namespaceSelector:
      matchExpressions: [{key: admission.kubemod.io/ignore, operator: NotIn, values: ["true"]}]
    rules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [namespaces, configmaps, pods, deployments]}
  - name: bindings.kubemod.io
    clientConfig: {url: $URL, caBundle: $CA}
    admissionReviewVersions: [v1beta1]
    sideEffects: None
    failurePolicy: Fail
    namespaceSelector:
      matchExpressions: [{key: admission.kubemod.io/ignore, operator: NotIn, values: ["true"]}]
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/binding]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: kubemod-validating-webhook-configuration}
webhooks:
  - name: modrules.kubemod.io
    clientConfig: {url: $URL, caBundle: $CA}
    admissionReviewVersions: [v1beta1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - {apiGroups: [api.kubemod.io], apiVersions: [v1beta1], operations: [CREATE, UPDATE], resources: [modrules]}
