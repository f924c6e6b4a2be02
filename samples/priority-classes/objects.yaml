# One tenant, its namespace, and a class for each way of being allowed. Only platinum is not.
apiVersion: example.com/v1
kind: Tenant
metadata: {name: acme}
priorityClasses:
  default: standard
  names: [batch]
  pattern: '^acme-'
  labels: [{key: example.com/tier, value: shared}, {key: example.com/approved, value: 'true'}]
---
apiVersion: v1
kind: Namespace
metadata: {name: acme-web, labels: {example.com/tenant: acme}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: standard}
value: 100
preemptionPolicy: Never
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: batch}
value: 10
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: acme-urgent}
value: 500
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: silver, labels: {example.com/tier: shared, example.com/approved: 'true'}}
value: 300
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: platinum, labels: {example.com/tier: shared}}
value: 9000
