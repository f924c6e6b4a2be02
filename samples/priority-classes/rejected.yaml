# The class has only one of the tenant's two labels.
apiVersion: v1
kind: Pod
metadata: {name: greedy, namespace: acme-web}
spec:
  priorityClassName: platinum
  containers: [{name: app, image: 'nginx:1.27'}]
